"""The main job: from labelled posts to a run's folder."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from importlib.resources import as_file, files
from pathlib import Path, PurePath
from typing import Any

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.loading import Source, corpus_language, load_corpus, load_data, with_label_map
from brickbat.devices import using_device
from brickbat.evaluation.mistakes import find_mistakes, write_mistakes
from brickbat.inference.prediction import write_predictions
from brickbat.inference.stored_rows import StoredRows, write_rows
from brickbat.notes import Caveat, Note, tell
from brickbat.outputs import RUN, write_record, writing_folder
from brickbat.report.page import write_report
from brickbat.report.scores import member_systems
from brickbat.stats.breakdown import worse_slices
from brickbat.stats.systems import Comparison, System
from brickbat.stats.tables import write_tables
from brickbat.storage import digest
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.training.cross_validation import CrossValidation, all_systems
from brickbat.training.findings import Breakdown, breakdowns, write_breakdowns
from brickbat.training.fitting import Stopwatch, build_model, cross_validate, unused_members
from brickbat.training.recipe import has_extras, make_recipe
from brickbat.training.task import Task
from brickbat.training.units import library_versions


@dataclass(frozen=True)
class Result:
    folder: Path
    comparison: Comparison
    #: Each member's weight in the saved model.
    weights: dict[str, float]
    notes: tuple[Note, ...]
    #: By split.
    breakdowns: dict[str, Breakdown]


def demo_corpus() -> Corpus:
    with as_file(files("brickbat") / "demo.csv") as path:
        corpus = load_corpus(path)
    note = Caveat(
        "The demo posts are model-written and model-labelled. Their scores say nothing about real posts."
    )
    return replace(corpus, name="demo", notes=(note,))


def train(
    data: Source,
    out: str | Path,
    *,
    test: Source | None = None,
    options: ReadOptions = AUTOMATIC,
    language: str | None = None,
    label_map: Mapping[str, str] | None = None,
    texts: bool = True,
    device: str | None = None,
    **recipe_options: Any,
) -> Result:
    """Do what `brickbat train` does. The other options are those of `make_recipe`."""
    stopwatch, extras = Stopwatch(), has_extras(recipe_options)
    with stopwatch.stage("reading"):
        loaded = load_data(data, test, with_label_map(options, data, label_map, extras))
        task = Task.of(loaded.training, loaded.test)
        language = language or corpus_language(data) or "en"
        label_map = label_map if extras else None
        recipe = make_recipe(language=language, options=loaded.options, label_map=label_map, **recipe_options)
    inputs = [file for corpus in (task.corpus, task.test, *recipe.extra) if corpus for file in corpus.files]
    with using_device(device), writing_folder(out, RUN, inputs) as draft:
        counts = ", ".join(f"{label} {rows:,}" for label, rows in task.corpus.counts().items())
        tell(*task.notes(), Note(f"{task.corpus.name}: {len(task.corpus):,} training rows ({counts})."))
        run = cross_validate(task, recipe, stopwatch)
        with stopwatch.stage("scoring"):
            comparison = task.compare(all_systems(run))
        result = write_run(draft, run, comparison, stopwatch, texts=texts)
    return replace(result, folder=Path(out).expanduser())


def write_run(
    folder: Path,
    run: CrossValidation,
    comparison: Comparison,
    stopwatch: Stopwatch | None = None,
    *,
    texts: bool = True,
) -> Result:
    """Fill the draft of a run's folder. The comparison's last system must be the vote of all its members.

    Without `texts`, no file in it quotes a post.
    """
    task, ensemble, stopwatch = run.task, comparison.systems[-1], stopwatch or Stopwatch()
    held_out, tested = ensemble.outcomes[0].out_of_fold, ensemble.outcomes[0].test
    parts = breakdowns(run, ensemble)
    worse = (note for it in parts.values() for note in worse_slices(it.slices, it.where))
    notes = tuple(dict.fromkeys((*task.notes(), *run.notes, *unused_members(run, ensemble), *worse)))
    with stopwatch.stage("saving"):
        model = build_model(run, ensemble)
        model.write(folder / "model")
        write_tables(
            folder, comparison, task.labels, [*notes, *run.count_notes()], PurePath(task.corpus.name).stem
        )
        write_breakdowns(folder, parts)
        write_predictions(folder / "oof.csv", task.corpus, task.labels, held_out)
        write_predictions(
            folder / "predictions.csv", task.test or task.corpus, task.labels, tested or held_out
        )
        if texts:
            folds = run.rounds[0].folds + 1
            rows = [StoredRows(task.corpus.texts, task.gold, held_out.leaning, folds, task.family)]
            if task.test and tested and task.test_family is not None:
                rows.append(
                    StoredRows(task.test.texts, task.test_gold, tested.leaning, folds[:0], task.test_family)
                )
            write_rows(folder, *rows)
    with stopwatch.stage("reporting"):
        mistakes = find_mistakes(task.corpus, task.labels, ensemble, member_systems(run, comparison))
        write_mistakes(folder, mistakes, texts)
        write_report(folder, run, comparison, model.flagging, mistakes, parts, notes, texts)
    record = _record(run, ensemble, [*notes, *run.count_notes()])
    write_record(folder / RUN, {**record, "seconds": stopwatch.seconds})
    return Result(folder, comparison, record["vote"]["weights"], notes, parts)


def _record(run: CrossValidation, system: System, notes: Sequence[str]) -> dict[str, Any]:
    task, recipe, first = run.task, run.recipe, system.outcomes[0]

    def fingerprint(corpus: Corpus) -> dict[str, Any]:
        content = digest([corpus.texts, corpus.labels])
        return {"name": corpus.name, "rows": len(corpus), "labels": corpus.counts(), "hash": content}

    libraries = {name: it for spec in recipe.members for name, it in library_versions(spec).items()}
    seconds = dict.fromkeys((spec.name for spec in recipe.members), 0.0)
    for unit in run.units():
        seconds[unit.spec.name] = round(seconds[unit.spec.name] + unit.seconds(), 2)
    return {
        "settings": {**recipe.summary(), "members": [asdict(spec.describe()) for spec in recipe.members]},
        "data": {
            "train": fingerprint(task.corpus),
            "test": fingerprint(task.test) if task.test else None,
            "extra": [fingerprint(corpus) for corpus in recipe.extra],
            "dropped_as_test_matches": task.dropped,
            "rows_per_fold": run.counts,
        },
        "vote": {**asdict(first.vote), "weights": dict(zip(seconds, first.vote.weights, strict=True))},
        "notes": list(notes),
        "versions": {"python": platform.python_version(), "scipy": version("scipy"), **libraries},
        "unit_seconds": seconds,
    }
