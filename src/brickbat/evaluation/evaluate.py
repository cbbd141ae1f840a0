"""A saved model's scores on new labelled data, beside those that it had when it was trained."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from brickbat.arrays import Booleans
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.folds import families
from brickbat.corpora.label_maps import map_labels
from brickbat.corpora.labels import labels_text
from brickbat.corpora.loading import load_test
from brickbat.corpora.overlap import row_hashes, seen_in_pretraining, seen_rows
from brickbat.corpora.renaming import relabelled
from brickbat.corpora.targets import Targets, has
from brickbat.errors import InputError
from brickbat.inference.cascade import Cascade, Model, load_model
from brickbat.inference.model import Ensemble, model_folder
from brickbat.inference.prediction import asked_flag, predict_texts
from brickbat.inference.stored_rows import read_rows
from brickbat.notes import Caveat, tell
from brickbat.stats.breakdown import (
    LABEL_TITLES,
    LabelScores,
    Slice,
    label_scores,
    slice_scores,
    worse_slices,
)
from brickbat.stats.estimates import Estimate, Retrieval, macro_f1, rate_text
from brickbat.stats.systems import Predictions
from brickbat.tables.options import AUTOMATIC, ReadOptions


@dataclass(frozen=True)
class Evaluation:
    rows: int
    macro_f1: Estimate
    #: The model's score when it was trained, and the rows of that score in words. A cascade has none.
    reference: Estimate | None
    reference_rows: str
    #: "lower" or "higher" where the difference is more than noise, and otherwise "none".
    drift: str
    f1: dict[str, float]
    roc_auc: dict[str, float | None]
    average_precision: dict[str, float | None]
    classes: dict[str, Retrieval]
    training_shares: dict[str, float]
    #: What the threshold that was asked for, if any, delivers on these rows.
    flagged: Retrieval | None
    slices: dict[str, Slice]
    warnings: tuple[str, ...]

    def classes_grid(self) -> list[list[str]]:
        grid = [["label", "rows", "share", "in training", "predicted", "precision", "recall", *LABEL_TITLES]]
        for label, it in self.classes.items():
            shares = (f"{n:.1%}" for n in (it.rows / self.rows, self.training_shares[label], it.share_picked))
            rates = map(rate_text, (it.precision, it.recall))
            scores = LabelScores(
                it.rows, self.rows, self.f1[label], self.roc_auc[label], self.average_precision[label]
            )
            grid.append([label, f"{it.rows:,}", *shares, *rates, *scores.cells()])
        return grid


def evaluate(
    model: str | Path,
    data: str | Path | Corpus,
    options: ReadOptions = AUTOMATIC,
    *,
    label_map: Mapping[str, str] | None = None,
    min_precision: float | None = None,
    min_recall: float | None = None,
    flag_share: float | None = None,
    flag: str | Sequence[str] = (),
) -> Evaluation:
    """Score a run, a model, an export or a cascade on a file, or on a named corpus's test set."""
    folder = model_folder(Path(model).expanduser())
    ensemble = _with_seen_rows(load_model(folder), folder)
    rule, about = asked_flag(ensemble, flag, min_precision, min_recall, flag_share), ensemble.about
    mapped = _in_terms_of(ensemble, data, options, label_map or {})
    corpus = unseen(ensemble, mapped)
    tell(*mapped.notes)
    warnings, found = list(corpus.notes[len(mapped.notes) :]), predict_texts(ensemble, corpus.texts)
    ends, picked = _scored_as(ensemble, corpus), rule.apply(found.probabilities) if rule else None
    labels, flagged = list(dict.fromkeys(ends.values())), rule.labels if rule else ensemble.flagging.harmful
    harmful = sorted({labels.index(ends[label]) for label in flagged})
    if tuple(labels) != ensemble.labels:
        found, corpus = _merged(found, corpus, ends, flagged if rule else ())
    gold, family = Targets.named(corpus, labels).numbers, families(corpus)
    picked = has(found.chosen, harmful) if picked is None else picked
    now, then = macro_f1(gold, found.chosen, len(labels), family), about.reference
    every = label_scores(labels, gold, found)
    scores = {label: it for label, it in every.items() if it.known}
    if absent := [label for label, it in every.items() if not it.rows]:
        warnings.insert(
            0, Caveat(f"No row is labelled {labels_text(absent)}, so the scores are not comparable.")
        )
    drifted = then and not absent and now.differs_from(then.macro_f1)
    slices = slice_scores(corpus.slices, gold, found.chosen, len(labels), family, harmful, picked)
    shares = about.shares or {
        label: rows / sum(about.counts.values()) for label, rows in about.counts.items()
    }
    return Evaluation(
        rows=len(corpus),
        macro_f1=now,
        reference=then.macro_f1 if then else None,
        reference_rows=then.rows if then else "",
        drift=("lower" if now.value < then.macro_f1.value else "higher") if then and drifted else "none",
        f1={label: it.f1 for label, it in scores.items()},
        roc_auc={label: it.roc_auc for label, it in scores.items()},
        average_precision={label: it.average_precision for label, it in scores.items()},
        classes={
            it: Retrieval.of(gold, [n], has(found.chosen, [n]), family)
            for n, it in enumerate(labels)
            if it in scores
        },
        training_shares={label: sum(shares[it] for it in ends if ends[it] == label) for label in scores},
        flagged=Retrieval.of(gold, harmful, picked, family) if rule else None,
        slices=slices,
        warnings=(*warnings, *worse_slices(slices, "here")),
    )


def _merged(
    found: Predictions, corpus: Corpus, ends: Mapping[str, str], flagged: Sequence[str]
) -> tuple[Predictions, Corpus]:
    """A cascade's predictions, and any deeper gold labels, at the level of `ends`."""
    labels, flagged_ends = list(dict.fromkeys(ends.values())), {ends[label] for label in flagged}
    if others := [label for label, end in ends.items() if end in flagged_ends and label not in flagged]:
        raise InputError(
            f"{corpus.name}: its labels do not tell {labels_text(flagged)} from {labels_text(others)}. "
            "Leave out --flag."
        )
    merging = np.array([[end == label for label in labels] for end in ends.values()], float)
    deeper = dict.fromkeys(set(corpus.labels) - set(labels), labels[-1])
    return Predictions(found.probabilities @ merging, merging[found.chosen]), relabelled(corpus, deeper)


def _in_terms_of(
    model: Model, data: str | Path | Corpus, options: ReadOptions, label_map: Mapping[str, str]
) -> Corpus:
    own = options if isinstance(data, Corpus) else options.of_first(data)
    labels = (*model.labels, *(model.through if isinstance(model, Cascade) else ()))
    target = Corpus("the model", (), (), labels, meanings=model.about.meanings)
    if not model.exclusive:
        target = replace(target, names=labels)
        if own.label is None:  # Whichever of the model's labels the file has columns for.
            own = replace(own, label=(*labels, *label_map), borrowed=own.borrowed | {"label"})
    read = load_test(data, own, labels, need_labels=True)
    if not (mapped := map_labels(read, target, label_map)):
        raise InputError(f"{read.name}: --label-map drops every row. Map a label to one of the model's.")
    return mapped


def _scored_as(model: Model, corpus: Corpus) -> dict[str, str]:
    """Each of the model's labels. Those of a cascade count as the level at which the corpus's own stop."""
    ends = {label: label for label in model.labels}
    if isinstance(model, Cascade) and (
        stops := [it for it in model.through if it in corpus.labels and it not in ends]
    ):
        ends |= dict.fromkeys(model.below(stops[0]), stops[0])
    return ends


def seen_by(ensemble: Model, corpus: Corpus) -> Booleans:
    """The rows that a model, or a pretrained member of it, has learnt."""
    found = [seen_in_pretraining(it.spec.settings.get("model"), corpus) for it in ensemble.members]
    seen: Booleans = np.any(
        [*found, *([] if ensemble.seen is None else [seen_rows(ensemble.seen, corpus)])], axis=0
    )
    if seen.all():
        raise InputError(
            f"{corpus.name}: the model, or a pretrained member of it, was trained on all these rows, "
            "so a score would mislead. Give posts that it has not seen."
        )
    return seen


def unseen(ensemble: Model, corpus: Corpus) -> Corpus:
    """The rows on which a model can be scored, with a note that counts the others."""
    corpus = corpus.leaving_out(seen_by(ensemble, corpus), "that the model was trained on")
    doubt = Caveat("This model does not record its training rows. If some are here, the score is optimistic.")
    return corpus.noting(doubt) if ensemble.seen is None else corpus


def _with_seen_rows(ensemble: Model, folder: Path) -> Model:
    """Formats 1 and 2 have no hashes, but their runs may have the texts."""
    if isinstance(ensemble, Ensemble) and ensemble.seen is None and folder.name == "model":
        with suppress(InputError):
            return replace(ensemble, seen=row_hashes(Corpus.of_texts(read_rows(folder.parent)[0].texts)))
    return ensemble
