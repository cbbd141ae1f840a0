"""A saved model's scores on new labelled data, beside those that it had when it was trained."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.file_corpus import count_rows
from brickbat.data_sources.label_maps import map_labels
from brickbat.data_sources.loading import load_test
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.ensemble.metrics import score
from brickbat.ensemble.model import Ensemble, model_folder
from brickbat.ensemble.prediction import asked_flag, predict_texts
from brickbat.errors import InputError
from brickbat.experiments.estimates import Estimate, Retrieval, macro_f1, rate_text
from brickbat.experiments.stored_rows import read_rows
from brickbat.progress import log
from brickbat.text.keys import duplicate_keys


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
        return [
            ["label", "rows", "share", "in training", "predicted", "precision", "recall", "F1"],
            *(
                [
                    label,
                    f"{it.rows:,}",
                    *(
                        f"{n:.1%}"
                        for n in (it.rows / self.rows, self.training_shares[label], it.share_picked)
                    ),
                    rate_text(it.precision),
                    rate_text(it.recall),
                    f"{self.f1[label]:.3f}",
                ]
                for label, it in self.classes.items()
            ),
        ]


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
    ensemble = Ensemble.load(folder)
    labels, about = ensemble.labels, ensemble.about
    rule = asked_flag(ensemble, min_precision, flag)
    corpus = data if isinstance(data, Corpus) else load_test(data, options, labels)
    corpus = _in_the_models_terms(corpus, ensemble, label_map or {})
    for note in corpus.notes:
        log.info(note)
    gold = np.array([labels.index(label) for label in corpus.labels])
    probabilities = predict_texts(ensemble, corpus.texts)
    predicted = probabilities.argmax(axis=1)
    now, then = macro_f1(gold, predicted, len(labels)), Estimate(**about["reference"]["macro_f1"])
    trained_on = sum(about["counts"].values())
    return Evaluation(
        rows=len(corpus),
        macro_f1=now,
        reference=then,
        reference_rows=about["reference"]["rows"],
        drift=("lower" if now.value < then.value else "higher") if now.differs_from(then) else "none",
        f1=dict(zip(labels, score(gold, predicted, len(labels)).per_class, strict=True)),
        classes={label: Retrieval.of(gold == n, predicted == n) for n, label in enumerate(labels)},
        training_shares={label: about["counts"][label] / trained_on for label in labels},
        flagged=Retrieval.of(np.isin(gold, rule.columns), rule.apply(probabilities)) if rule else None,
        warnings=tuple(_warnings(folder, corpus, labels)),
    )


def _in_the_models_terms(corpus: Corpus, ensemble: Ensemble, label_map: Mapping[str, str]) -> Corpus:
    if not corpus.labels:
        raise InputError(f"{corpus.name}: has no labels to score against. Name their column with --label.")
    meanings = {label: tuple(own) for label, own in ensemble.about["meanings"].items()}
    mapped = map_labels(corpus, Corpus("the model", (), (), ensemble.labels, meanings=meanings), label_map)
    if not mapped.labels:
        raise InputError(f"{corpus.name}: --label-map drops every row. Map a label to one of the model's.")
    return replace(mapped, notes=corpus.notes) if mapped.labels == corpus.labels else mapped


def _warnings(folder: Path, corpus: Corpus, labels: Sequence[str]) -> list[str]:
    warnings = []
    if absent := sorted(set(labels) - set(corpus.labels)):
        warnings.append(f"No row is labelled {' or '.join(absent)}, so the two scores are not comparable.")
    # Only a run keeps its training texts, and not one that was written for sharing.
    with suppress(InputError):
        known = set(duplicate_keys(read_rows(folder.parent)[0].texts if folder.name == "model" else ()))
        if known and (seen := sum(key in known for key in duplicate_keys(corpus.texts))):
            warnings.append(f"{count_rows(seen)} also in the training data, so the score is optimistic.")
    return warnings
