"""A recipe laid out as units: what each fold trains on, with the extra corpora and the remedies' work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from brickbat.arrays import Floats, Integers
from brickbat.balance.losses import Loss
from brickbat.balance.rebalancing import check_balance, rebalance
from brickbat.corpora.folds import assign_folds
from brickbat.corpora.harm import harmful_labels, harmless_labels
from brickbat.corpora.label_maps import map_labels
from brickbat.corpora.overlap import Barred, plain_encoder, seen_in_pretraining
from brickbat.corpora.targets import Examples, Targets
from brickbat.machine import threads_per_unit
from brickbat.members.member import Lesson
from brickbat.members.spec import MemberSpec
from brickbat.notes import Caveat, MethodNote, Note, count_rows
from brickbat.training.recipe import Recipe
from brickbat.training.task import Task
from brickbat.training.units import Unit, member_identity
from brickbat.training.voting import Rule


@dataclass(frozen=True)
class Fold:
    #: One for each member.
    units: tuple[Unit, ...]
    #: The class shares of the rows that it really trains on.
    priors: Floats
    #: What merging and balancing did, in words, with the number of rows.
    counts: dict[str, int]


class Layout:
    """Making one checks everything that can be checked before training."""

    def __init__(self, task: Task, recipe: Recipe) -> None:
        task.folds(recipe.folds, recipe.seeds[0])
        self.notes: list[Note] = []
        self.task, self.recipe = task, replace(recipe, members=self._unspoilt(task, recipe.members))
        self.harmless = harmless_labels(task.corpus, recipe.harmless)
        self.harmful = harmful_labels(task.corpus, self.harmless)
        sought = (self.harmless, ()) if task.targets.exclusive else ((), self.harmful)
        numbers = (tuple(map(task.labels.index, it if recipe.sentences else ())) for it in sought)
        self.rule = Rule(recipe.voting, recipe.balance.prior_power, *numbers)
        self.passages = self.rule.passages(task.corpus.texts)
        self.test_passages = self.rule.passages(task.test.texts if task.test else ())
        check_balance(recipe.balance, recipe.resources, task.classes, task.targets.exclusive)
        counts = task.corpus.counts()
        small = [it for it in counts if counts[it] < max(counts.values())]
        wanted = small if "external" in recipe.balance else None
        self.extras = [map_labels(it, task.corpus, recipe.label_map, only=wanted) for it in recipe.extra]
        self._identities = [member_identity(spec) for spec in self.recipe.members]
        self.notes += [*(note for extra in self.extras for note in extra.notes), *self._doubts()]

    def _unspoilt(self, task: Task, members: Sequence[MemberSpec]) -> tuple[MemberSpec, ...]:
        """A pretrained member that has learnt the rows to be scored gives way to its plain encoder."""
        kept = {spec.name: spec for spec in members}
        for spec in members:
            model = str(spec.settings.get("model"))
            seen = {it.name: seen_in_pretraining(model, it) for it in (task.corpus, task.test) if it}
            if whole := [name for name, rows in seen.items() if rows.all()]:
                name = "bert" if "bert" not in kept else f"{spec.name}, plain"
                plain = plain_encoder(model)
                kept[spec.name] = replace(spec.with_settings(model=plain), name=name)
                note = f"{model} was trained on the posts of {whole[0]}, so {plain} takes its place."
                self.notes.append(MethodNote(note))
            elif rows := sum(int(it.sum()) for it in seen.values()):
                self.notes.append(Note(f"{model} was trained on texts that match {count_rows(rows)} here."))
        return tuple(kept.values())

    def _doubts(self) -> Iterator[Note]:
        loss = self.recipe.balance.loss(self.task.targets.counts(), self.task.targets.exclusive)
        if not self.harmful and not self.task.corpus.meanings:
            yield Note(
                "No label is known to be harmless, so abuse is not sought sentence by sentence. "
                "If one is, add --harmless LABEL."
            )
        for spec in self.recipe.members:
            if loss.class_weights and not spec.implementation.takes_class_weights:
                yield MethodNote(f"{spec.name} cannot use class weights, and trains without them.")
            if loss.gamma and not spec.implementation.takes_focal_loss:
                yield MethodNote(f"{spec.name} cannot use the focal loss, and trains with cross-entropy.")
            if spec.settings.get("patience"):
                yield Caveat(
                    f"{spec.name} stops on the held-out fold, so the out-of-fold scores are optimistic."
                )

    def folds(self, folds: Integers, seed: int, also: Sequence[str] = ()) -> Iterator[Fold]:
        """Each fold's units. They predict the held-out rows' passages, and then the texts in `also`."""
        task, recipe, filling = self.task, self.recipe, "external" in self.recipe.balance
        everything = Examples(task.corpus.texts, task.targets)
        extras = [(it, Examples(it.texts, Targets.named(it, task.labels))) for it in self.extras if it]
        # As in Kovács et al., an extra corpus has folds too, and each unit leaves one of them out.
        extra_folds = [
            assign_folds(it.targets.numbers, np.arange(len(it)), recipe.folds, seed) for _, it in extras
        ]
        for fold in range(recipe.folds):
            held_out = np.flatnonzero(folds == fold).tolist()
            barred = task.barred | Barred.of(task.corpus.take(held_out))
            counts, outside = Counter[str](), everything.take(())
            for (corpus, examples), own_folds in zip(extras, extra_folds, strict=True):
                offered, leaks = filling | (own_folds != fold), barred.matches(corpus)
                outside += examples.take(np.flatnonzero(offered & ~leaks))
                counts[f"{corpus.name}: {'offered' if filling else 'added'}"] += int((offered & ~leaks).sum())
                counts[f"{corpus.name}: removed as leaks"] += int((offered & leaks).sum())
            own = everything.take(np.flatnonzero(folds != fold))
            fold_seed = int(np.random.SeedSequence([seed, fold]).generate_state(1)[0] >> 1)
            training, remedies = rebalance(
                own if filling else own + outside,
                recipe.balance,
                recipe.resources,
                seed=fold_seed,
                external=outside if filling else None,
                forbidden=barred.keys,
            )
            loss = recipe.balance.loss(training.targets.counts(), task.targets.exclusive)
            lesson = Lesson(training, loss, fold_seed, everything.take(held_out), threads_per_unit())
            texts = (*compress(self.passages.texts, folds[self.passages.rows] == fold), *also)
            place = f"seed {seed}, fold {fold + 1}"
            units = (
                Unit.of(f"{spec.name} ({place})", spec, identity, _lesson_for(spec, lesson), texts)
                for spec, identity in zip(recipe.members, self._identities, strict=True)
            )
            yield Fold(tuple(units), training.targets.priors(), {**counts, **remedies})


def _lesson_for(spec: MemberSpec, lesson: Lesson) -> Lesson:
    """Without what the member cannot or must not use, so that its cached units still serve."""
    kind, loss = spec.implementation, lesson.loss
    loss = Loss(loss.class_weights if kind.takes_class_weights else None, loss.gamma * kind.takes_focal_loss)
    return replace(lesson, loss=loss, validation=lesson.validation if spec.settings.get("patience") else None)
