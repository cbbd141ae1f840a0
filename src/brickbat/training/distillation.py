"""Distilling a run's ensemble into one small, fast student."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from brickbat.arrays import Integers
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.loading import load_texts
from brickbat.corpora.overlap import row_hashes
from brickbat.corpora.targets import Examples, Targets
from brickbat.inference.card import Reference
from brickbat.inference.flagging import Flagging, HeldOutRows, Student
from brickbat.inference.model import Ensemble
from brickbat.inference.prediction import predict_texts
from brickbat.inference.predictor import TrainedMember
from brickbat.inference.stored_rows import StoredRows, read_rows
from brickbat.inference.vote import Readings
from brickbat.machine import threads_per_unit
from brickbat.members.member import Lesson
from brickbat.members.spec import MemberSpec, member
from brickbat.notes import Note, tell
from brickbat.outputs import MODEL, writing_folder
from brickbat.stats.estimates import macro_f1, score
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.text.keys import duplicate_keys
from brickbat.training.running import run_units
from brickbat.training.units import Unit, member_identity
from brickbat.training.voting import Rule, places, with_calibration

_SAMPLE_ROWS = 4000
#: A dearer student is cross-validated in two folds, which together cost as much as its own training.
_CHEAP_SECONDS = 5


@dataclass(frozen=True)
class Export:
    folder: Path
    student: str
    #: The rows that both were scored on, in words.
    scored_on: str
    student_f1: float
    ensemble_f1: float
    student_bytes: int
    ensemble_bytes: int
    texts_per_second: float


def export(
    run: str | Path,
    out: str | Path,
    student: str | MemberSpec | None = None,
    unlabelled: Sequence[str | Path] = (),
    options: ReadOptions = AUTOMATIC,
) -> Export:
    """Train a student on the ensemble's probabilities for the training rows and any unlabelled texts."""
    run = Path(run).expanduser()
    with writing_folder(out, MODEL) as draft:
        teacher = Ensemble.load(run, members=bool(unlabelled))
        training, test = read_rows(run)
        spec = member(
            student or ("minilm" if teacher.about.settings["language"] == "en" else "minilm-multilingual")
        )
        spec.build().prepare()
        fresh = _fresh_texts([*training.texts, *test.texts], unlabelled, options)
        taught = np.concatenate([training.taught, predict_texts(teacher, fresh).leaning])
        examples = Examples([*training.texts, *fresh], Targets.soft(taught, teacher.exclusive))
        tell(Note(f"Training {spec.name} on {len(examples):,} texts."))
        model, speed = _distil(spec, examples, teacher, training)
        if test.gold is None:
            tell(Note(f"With no labelled test set, training {spec.name} again without the first fold."))
            judged = training.take(training.folds == 1)
            scored_on = "the first fold, by a student of the other folds' labels alone"
            chosen = _untaught(spec, training.take(training.folds != 1), judged, Rule.like(teacher.vote))
        else:
            judged, scored_on, chosen = test, "the test set", predict_texts(model, test.texts).chosen
        gold, classes = judged.targets().numbers, len(teacher.labels)
        own = macro_f1(gold, chosen, classes, judged.family)
        theirs = score(gold, teacher.vote.predictions(judged.taught).chosen, classes).macro_f1
        note = f"{spec.name} is distilled from the ensemble's probabilities for {len(examples):,} texts."
        about = replace(
            teacher.about,
            scores={scored_on: own.value, "the same, by the ensemble": theirs},
            reference=Reference(scored_on, own),
            notes=[note, *teacher.about.notes],
            audits={},
        )
        replace(model, about=about).write(draft)
        sizes = _size(draft), _size(run / "model")
    return Export(Path(out).expanduser(), spec.name, scored_on, own.value, theirs, *sizes, speed)


def _fresh_texts(known: Sequence[str], sources: Sequence[str | Path], options: ReadOptions) -> list[str]:
    fresh, offered = dict[str, str](), 0
    for source in sources:
        corpus = load_texts(source, options.of_first(source))
        tell(*corpus.notes)
        fresh |= dict(zip(corpus.keys, corpus.texts, strict=True))
        offered += len(corpus)
    barred = {"", *duplicate_keys(known if fresh else ())}
    texts = [text for key, text in fresh.items() if key not in barred]
    if offered:
        left = offered - len(texts)
        tell(Note(f"Unlabelled texts left out as empty, repeated or already in the run: {left:,}."))
    return texts


def _untaught(spec: MemberSpec, taught: StoredRows, held_out: StoredRows, rule: Rule) -> Integers:
    """A student without its teacher, whose probabilities for any row carry the held-out rows' labels."""
    readings = _read(spec.fit(Lesson(Examples(taught.texts, taught.targets()))), held_out.texts, rule)
    priors, halves = np.tile(taught.targets().priors(), (len(readings), 1)), np.arange(len(readings)) % 2
    return rule.cross_fit(readings, priors, held_out.targets(), halves).chosen


def _read(trained: TrainedMember, texts: Sequence[str], rule: Rule) -> Readings:
    passages = rule.passages(texts)
    return Readings(trained.predict_proba(passages.texts)[None], passages.owners)


def _out_of_fold(spec: MemberSpec, examples: Examples, rows: StoredRows, rule: Rule) -> Readings:
    """The run's rows, which `examples` begin with, by students that did not learn them."""
    count = int(rows.folds.max()) if spec.cost(examples.texts) < _CHEAP_SECONDS else 2
    folds, passages, identity = rows.folds % count, rule.passages(rows.texts), member_identity(spec)
    every_fold = np.append(folds, np.arange(len(examples) - len(folds)) % count)
    units = [
        Unit.of(
            f"{spec.name} (fold {fold + 1})",
            spec,
            identity,
            Lesson(examples.take(np.flatnonzero(every_fold != fold)), threads=threads_per_unit()),
            list(compress(passages.texts, folds[passages.rows] == fold)),
        )
        for fold in range(count)
    ]
    run_units(units)
    found = np.concatenate([unit.probabilities() for unit in units])
    return Readings(found[None, places(folds[passages.rows])], passages.owners)


def _distil(
    spec: MemberSpec, examples: Examples, teacher: Ensemble, rows: StoredRows
) -> tuple[Ensemble, float]:
    """The student, and the texts that it predicts in a second."""
    rule, gold, taught = (
        Rule.like(teacher.vote),
        rows.targets(),
        examples.targets.take(range(len(rows.texts))),
    )
    readings, priors = (
        _out_of_fold(spec, examples, rows, rule),
        taught.shares.mean(axis=0).clip(1e-9, 1 - 1e-9),
    )
    # A weaker model hedges towards the large class. Its threshold goes where it best copies the teacher's
    # decisions, and its probabilities copy the teacher's calibrated ones.
    vote = rule.choose(readings, np.tile(priors, (len(gold), 1)), taught)
    theirs = with_calibration(teacher.vote, rows.taught, gold).predictions(rows.taught).probabilities
    vote = with_calibration(vote, vote.apply(readings, priors).leaning, Targets.soft(theirs, gold.exclusive))
    held_out = HeldOutRows(
        vote.apply(readings, priors).probabilities, gold.numbers, rows.folds, rows.family, "out of fold"
    )
    trained, started = spec.fit_to_save(Lesson(examples)), time.perf_counter()
    own = vote.apply(_read(trained, rows.texts[:: len(gold) // _SAMPLE_ROWS + 1], rule), priors).probabilities
    speed = len(own) / (time.perf_counter() - started)
    flagging = Flagging.measure(teacher.labels, teacher.flagging.harmful, held_out, Student(theirs, own))
    seen = np.union1d(
        row_hashes(Corpus.of_texts(examples.texts)), row_hashes() if teacher.seen is None else teacher.seen
    )
    student = replace(
        teacher, members=(trained,), vote=vote, priors=tuple(priors.tolist()), flagging=flagging, seen=seen
    )
    return student, speed


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
