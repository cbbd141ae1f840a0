"""Distilling a run's ensemble into one small, fast student."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from brickbat.arrays import Floats, normalise
from brickbat.data_sources.loading import load_all_rows
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.ensemble.flagging import Flagging
from brickbat.ensemble.metrics import score
from brickbat.ensemble.model import MARKER, Ensemble, model_folder, read_ensemble_record
from brickbat.ensemble.prediction import predict_texts
from brickbat.ensemble.thresholds import tune_power
from brickbat.ensemble.voting import Vote, cross_fit
from brickbat.errors import InputError
from brickbat.experiments.estimates import macro_f1
from brickbat.experiments.stored_rows import StoredRows, read_rows
from brickbat.folders import check_output
from brickbat.models.member import Examples, Lesson
from brickbat.models.spec import MemberSpec, member
from brickbat.models.trained import TrainedMember
from brickbat.progress import log
from brickbat.text.keys import duplicate_keys

_THRESHOLD_ROWS = 4000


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
    run, folder = Path(run).expanduser(), Path(out).expanduser()
    check_output(folder, MARKER)
    if folder.resolve() == (run / "model").resolve():
        raise InputError(f"{folder}: the export would replace the run's own model. Name another folder.")
    teacher = read_ensemble_record(run)
    labels = tuple(teacher["core"]["labels"])
    training, test = read_rows(run)
    english = teacher["about"]["settings"]["language"] == "en"
    spec = member(student or ("minilm" if english else "minilm-multilingual"))
    if spec.kind == "transformer":
        spec = replace(spec, kind="onnx-transformer")
    spec.build(len(labels)).prepare()
    examples = _with_unlabelled(run, training, test, unlabelled, options)
    log.info(f"Training {spec.name} on {len(examples.texts):,} texts.")
    model = _distil(spec, examples, labels)
    if test.gold is not None:
        judged, scored_on = test, "the test set"
        probabilities, speed = _timed(model, judged.texts)
    else:
        log.info(f"With no labelled test set, training {spec.name} again without the first fold.")
        judged, others = training.take(training.folds == 1), training.take(training.folds != 1)
        scored_on = "the first fold, by a student of the other folds' labels alone"
        probabilities, speed = _untaught(spec, others, judged, len(labels))
    assert judged.gold is not None
    estimate = macro_f1(judged.gold, probabilities.argmax(axis=1), len(labels))
    own, theirs = estimate.value, score(judged.gold, judged.taught.argmax(axis=1), len(labels)).macro_f1
    note = f"{spec.name} is distilled from the ensemble's probabilities for {len(examples.texts):,} texts."
    scores = {scored_on: own, "the same, by the ensemble": theirs}
    notes = [note, *teacher["about"]["notes"]]
    reference = {"rows": scored_on, "macro_f1": asdict(estimate)}
    about = {**teacher["about"], "scores": scores, "reference": reference, "notes": notes}
    about.pop("hatecheck", None)  # The teacher's audit says nothing of the student.
    # No training row is held out from a student: each one's label shaped what the others taught it.
    flagging = replace(Flagging.load(model_folder(run)), points={})
    replace(model, about=about, flagging=flagging).save(folder)
    return Export(folder, spec.name, scored_on, own, theirs, _size(folder), _size(run / "model"), speed)


def _with_unlabelled(
    run: Path, training: StoredRows, test: StoredRows, sources: Sequence[str | Path], options: ReadOptions
) -> Examples:
    """Out-of-fold probabilities for the training rows, whose labels the saved model has partly memorised."""
    offered = [text for source in sources for text in load_all_rows(source, options, need_labels=False).texts]
    if not offered:
        return Examples(training.texts, training.taught)
    known = set(duplicate_keys([*training.texts, *test.texts]))
    fresh = {
        key: text for key, text in zip(duplicate_keys(offered), offered, strict=True) if key not in known
    }
    texts = [text for text in fresh.values() if text.strip()]
    log.info(
        f"Unlabelled texts left out as empty, repeated or already in the run: {len(offered) - len(texts):,}."
    )
    taught = predict_texts(Ensemble.load(run), texts)
    return Examples([*training.texts, *texts], np.concatenate([training.taught, taught]))


def _timed(model: Ensemble | TrainedMember, texts: Sequence[str]) -> tuple[Floats, float]:
    started = time.perf_counter()
    probabilities = model.predict_proba(texts)
    return probabilities, len(texts) / (time.perf_counter() - started)


def _untaught(
    spec: MemberSpec, taught: StoredRows, held_out: StoredRows, classes: int
) -> tuple[Floats, float]:
    """A student without its teacher, whose probabilities for any row carry the held-out rows' labels."""
    assert taught.gold is not None and held_out.gold is not None
    examples = Examples.labelled(taught.texts, taught.gold.tolist(), classes)
    probabilities, speed = _timed(TrainedMember.fit(spec, Lesson(examples)), held_out.texts)
    priors = np.tile(examples.targets.mean(axis=0), (len(probabilities), 1))
    halves = np.arange(len(probabilities)) % 2
    return cross_fit(probabilities[None], priors, held_out.gold, halves, "equal", None), speed


def _distil(spec: MemberSpec, examples: Examples, labels: tuple[str, ...]) -> Ensemble:
    trained = TrainedMember.fit(spec, Lesson(examples))
    # A weaker model hedges towards the large class. Move its threshold to where it best copies the teacher.
    rows = np.random.default_rng(0).permutation(len(examples.texts))[:_THRESHOLD_ROWS]
    probabilities = trained.predict_proba([examples.texts[row] for row in rows])
    priors: Floats = normalise(examples.targets.mean(axis=0) + 1e-9)
    power = tune_power(probabilities, priors, examples.targets[rows].argmax(axis=1))
    return Ensemble(labels, (trained,), Vote((1.0,), power), tuple(priors.tolist()))


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
