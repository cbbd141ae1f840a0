"""Distilling a run's ensemble into one small, fast student."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from brickbat.arrays import Integers, normalise
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.folds import families
from brickbat.corpora.loading import load_texts
from brickbat.corpora.overlap import row_hashes
from brickbat.corpora.targets import Examples, Targets
from brickbat.inference.card import Reference
from brickbat.inference.model import Ensemble
from brickbat.inference.prediction import predict_texts
from brickbat.inference.predictor import TrainedMember
from brickbat.inference.stored_rows import StoredRows, read_rows
from brickbat.inference.vote import Passages, Readings
from brickbat.members.member import Lesson
from brickbat.members.spec import MemberSpec, member
from brickbat.notes import Note, tell
from brickbat.outputs import MODEL, writing_folder
from brickbat.stats.estimates import macro_f1, score
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.text.keys import duplicate_keys
from brickbat.training.voting import Rule, calibrate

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
    run = Path(run).expanduser()
    with writing_folder(out, MODEL) as draft:
        teacher = Ensemble.load(run, members=bool(unlabelled))
        training, test = read_rows(run)
        spec = member(
            student or ("minilm" if teacher.about.settings["language"] == "en" else "minilm-multilingual")
        )
        spec = replace(spec, kind="onnx-transformer") if spec.kind == "transformer" else spec
        spec.build().prepare()
        fresh = _fresh_texts([*training.texts, *test.texts], unlabelled, options)
        taught = np.concatenate([training.taught, predict_texts(teacher, fresh).leaning])
        examples = Examples([*training.texts, *fresh], Targets(taught))
        tell(Note(f"Training {spec.name} on {len(examples):,} texts."))
        model = _distil(spec, examples, teacher, training)
        if test.gold is not None:
            judged, scored_on, started = test, "the test set", time.perf_counter()
            chosen, seconds = model.predict(test.texts).chosen, time.perf_counter() - started
        else:
            tell(Note(f"With no labelled test set, training {spec.name} again without the first fold."))
            judged = training.take(training.folds == 1)
            scored_on = "the first fold, by a student of the other folds' labels alone"
            chosen, seconds = _untaught(spec, training.take(training.folds != 1), judged, model.vote.harmless)
        assert judged.gold is not None
        own = macro_f1(judged.gold, chosen, len(teacher.labels), families(Corpus.of_texts(judged.texts)))
        theirs = score(judged.gold, judged.taught.argmax(axis=1), len(teacher.labels)).macro_f1
        note = f"{spec.name} is distilled from the ensemble's probabilities for {len(examples):,} texts."
        about = replace(
            teacher.about,
            scores={scored_on: own.value, "the same, by the ensemble": theirs},
            reference=Reference(scored_on, own),
            notes=[note, *teacher.about.notes],
            hatecheck=None,
        )
        replace(model, about=about).write(draft)
        sizes = _size(draft), _size(run / "model")
    return Export(
        Path(out).expanduser(), spec.name, scored_on, own.value, theirs, *sizes, len(chosen) / seconds
    )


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


def _read(trained: TrainedMember, texts: Sequence[str], harmless: tuple[int, ...]) -> Readings:
    passages = Passages.of(texts, bool(harmless))
    return Readings(trained.predict_proba(passages.texts)[None], passages.owners)


def _untaught(
    spec: MemberSpec, taught: StoredRows, held_out: StoredRows, harmless: tuple[int, ...]
) -> tuple[Integers, float]:
    """A student without its teacher, whose probabilities for any row carry the held-out rows' labels."""
    trained, started = spec.fit(Lesson(Examples(taught.texts, taught.targets()))), time.perf_counter()
    readings, seconds = _read(trained, held_out.texts, harmless), time.perf_counter() - started
    priors = np.tile(taught.targets().shares.mean(axis=0), (len(readings), 1))
    halves = np.arange(len(readings)) % 2
    return Rule(harmless=harmless).cross_fit(readings, priors, held_out.targets(), halves).chosen, seconds


def _distil(spec: MemberSpec, examples: Examples, teacher: Ensemble, training: StoredRows) -> Ensemble:
    trained, harmless = spec.fit(Lesson(examples)), teacher.vote.harmless
    sample = examples.take(np.random.default_rng(0).permutation(len(examples))[:_THRESHOLD_ROWS])
    readings = _read(trained, sample.texts, harmless)
    priors = normalise(examples.targets.shares.mean(axis=0) + 1e-9)
    # A weaker model hedges towards the large class. Its threshold goes where it best copies the teacher's
    # decisions, and its probabilities copy the teacher's calibrated ones.
    vote = Rule(harmless=harmless).choose(readings, np.tile(priors, (len(sample), 1)), sample.targets)
    calibrated = Targets(calibrate(training.taught, training.targets()).apply(sample.targets.shares))
    vote = replace(vote, calibration=calibrate(vote.apply(readings, priors).leaning, calibrated))
    seen = np.union1d(
        row_hashes(Corpus.of_texts(examples.texts)), row_hashes() if teacher.seen is None else teacher.seen
    )
    # No training row is held out from a student: each one's label shaped what the others taught it.
    flagging = replace(teacher.flagging, points={})
    return replace(
        teacher, members=(trained,), vote=vote, priors=tuple(priors.tolist()), flagging=flagging, seen=seen
    )


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
