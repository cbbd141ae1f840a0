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
from brickbat.corpora.targets import Targets
from brickbat.errors import InputError
from brickbat.inference.model import Ensemble, model_folder
from brickbat.inference.prediction import asked_flag, predict_texts
from brickbat.inference.stored_rows import read_rows
from brickbat.notes import Caveat, tell
from brickbat.stats.estimates import Estimate, Retrieval, macro_f1, rate_text, score
from brickbat.tables.options import AUTOMATIC, ReadOptions


@dataclass(frozen=True)
class Evaluation:
    rows: int
    macro_f1: Estimate
    #: The model's score when it was trained, and the rows of that score in words.
    reference: Estimate
    reference_rows: str
    #: "lower" or "higher" where the difference is more than noise, and otherwise "none".
    drift: str
    f1: dict[str, float]
    classes: dict[str, Retrieval]
    training_shares: dict[str, float]
    #: What `min_precision`, if it was given, delivers on these rows.
    flagged: Retrieval | None
    warnings: tuple[str, ...]

    def classes_grid(self) -> list[list[str]]:
        grid = [["label", "rows", "share", "in training", "predicted", "precision", "recall", "F1"]]
        for label, it in self.classes.items():
            shares = (f"{n:.1%}" for n in (it.rows / self.rows, self.training_shares[label], it.share_picked))
            rates = map(rate_text, (it.precision, it.recall))
            grid.append([label, f"{it.rows:,}", *shares, *rates, f"{self.f1[label]:.3f}"])
        return grid


def evaluate(
    model: str | Path,
    data: str | Path | Corpus,
    options: ReadOptions = AUTOMATIC,
    *,
    label_map: Mapping[str, str] | None = None,
    min_precision: float | None = None,
    flag: str | Sequence[str] = (),
) -> Evaluation:
    """Score a run, a model or an export on a file, or on a named corpus's test set."""
    folder = model_folder(Path(model).expanduser())
    ensemble = _with_seen_rows(Ensemble.load(folder), folder)
    labels, about = ensemble.labels, ensemble.about
    rule = asked_flag(ensemble, min_precision, flag)
    own = options if isinstance(data, Corpus) else options.of_first(data)
    read = load_test(data, own, labels, need_labels=True)
    mapped = map_labels(read, Corpus("the model", (), (), labels, meanings=about.meanings), label_map or {})
    if not mapped:
        raise InputError(f"{read.name}: --label-map drops every row. Map a label to one of the model's.")
    corpus = unseen(ensemble, mapped)
    tell(*mapped.notes)
    gold, family = Targets.named(corpus, labels).numbers, families(corpus)
    found = predict_texts(ensemble, corpus.texts)
    now, then = macro_f1(gold, found.chosen, len(labels), family), about.reference.macro_f1
    absent = [label for label in labels if label not in corpus.labels]
    warnings = list(corpus.notes[len(mapped.notes) :])
    if absent:
        warnings.insert(
            0, Caveat(f"No row is labelled {labels_text(absent)}, so the scores are not comparable.")
        )
    direction = "lower" if now.value < then.value else "higher"
    return Evaluation(
        rows=len(corpus),
        macro_f1=now,
        reference=then,
        reference_rows=about.reference.rows,
        drift=direction if now.differs_from(then) and not absent else "none",
        f1=dict(zip(labels, score(gold, found.chosen, len(labels)).per_class, strict=True)),
        classes={label: Retrieval.of(gold == n, found.chosen == n, family) for n, label in enumerate(labels)},
        training_shares={label: about.counts[label] / sum(about.counts.values()) for label in labels},
        flagged=rule.measure(gold, found.probabilities, family) if rule else None,
        warnings=tuple(warnings),
    )


def seen_by(ensemble: Ensemble, corpus: Corpus) -> Booleans:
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


def unseen(ensemble: Ensemble, corpus: Corpus) -> Corpus:
    """The rows on which a model can be scored, with a note that counts the others."""
    corpus = corpus.leaving_out(seen_by(ensemble, corpus), "that the model was trained on")
    doubt = Caveat("This model does not record its training rows. If some are here, the score is optimistic.")
    return corpus.noting(doubt) if ensemble.seen is None else corpus


def _with_seen_rows(ensemble: Ensemble, folder: Path) -> Ensemble:
    """Formats 1 and 2 have no hashes, but their runs may have the texts."""
    if ensemble.seen is None and folder.name == "model":
        with suppress(InputError):
            return replace(ensemble, seen=row_hashes(Corpus.of_texts(read_rows(folder.parent)[0].texts)))
    return ensemble
