"""The main job: from labelled posts to a run's folder."""

from dataclasses import dataclass, replace
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.loading import corpus_language, load_corpus, load_own_test, load_test
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.experiments import run_folder
from brickbat.experiments.cluster import on_cluster
from brickbat.experiments.cross_validation import CrossValidation
from brickbat.experiments.fitting import Stopwatch, build_model, cross_validate, unused_members
from brickbat.experiments.mistakes import find_mistakes, write_mistakes
from brickbat.experiments.recipe import Source, make_recipe
from brickbat.experiments.report.page import write_report
from brickbat.experiments.report.verdict import member_systems
from brickbat.experiments.significance import Comparison, compare_systems
from brickbat.experiments.stored_rows import remove_rows, write_rows
from brickbat.experiments.systems import all_systems
from brickbat.experiments.tables import write_tables
from brickbat.experiments.task import Task
from brickbat.folders import writing
from brickbat.progress import log
from brickbat.storage import write_json


@dataclass(frozen=True)
class Result:
    folder: Path
    comparison: Comparison
    #: Each member's weight in the saved model.
    weights: dict[str, float]
    notes: tuple[str, ...]


def demo_corpus() -> Corpus:
    with as_file(files("brickbat") / "demo.csv") as path:
        corpus = load_corpus(path)
    note = "The demo posts are model-written and model-labelled. Their scores say nothing about real posts."
    return replace(corpus, name="demo", notes=(note,))


def load_task(data: Source, test: Source | None = None, options: ReadOptions = AUTOMATIC) -> Task:
    """A file or a catalogue name as a task. A named corpus brings its own test set."""
    corpus = data if isinstance(data, Corpus) else load_corpus(data, options)
    if test is None:
        return Task.of(corpus, None if isinstance(data, Corpus) else load_own_test(data))
    if not isinstance(test, Corpus):
        test = load_test(test, options.as_hints(), tuple(corpus.counts()))
    return Task.of(corpus, test)


def train(
    data: Source,
    out: str | Path,
    *,
    test: Source | None = None,
    options: ReadOptions = AUTOMATIC,
    language: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    texts: bool = True,
    **recipe_options: Any,
) -> Result:
    """Do what `brickbat train` does. The other options are those of `make_recipe`."""
    folder, stopwatch = Path(out).expanduser(), Stopwatch()
    with run_folder.claim(folder):
        with stopwatch.stage("reading"):
            task = load_task(data, test, options)
            language = language or (None if isinstance(data, Corpus) else corpus_language(data))
            recipe = make_recipe(language=language or "en", options=options, **recipe_options)
        counts = ", ".join(f"{label} {rows:,}" for label, rows in task.corpus.counts().items())
        for note in (*task.notes(), f"{task.corpus.name}: {len(task.corpus):,} training rows ({counts})."):
            log.info(note)
        with on_cluster(cluster):
            run = cross_validate(task, recipe, jobs, stopwatch)
        with stopwatch.stage("scoring"):
            comparison = compare_systems(task, all_systems(run))
        return save_run(folder, run, comparison, stopwatch, texts=texts)


def save_run(
    folder: Path,
    run: CrossValidation,
    comparison: Comparison,
    stopwatch: Stopwatch | None = None,
    *,
    texts: bool = True,
) -> Result:
    """Write a run's folder. The comparison's last system must be the vote of all the run's members.

    Without `texts`, no file in it quotes a post.
    """
    stopwatch = stopwatch or Stopwatch()
    ensemble = comparison.systems[-1]
    notes = (*run.task.notes(), *run.notes, *unused_members(run, ensemble))
    with writing(folder, run_folder.MARKER) as draft:
        with stopwatch.stage("saving"):
            model = build_model(run, ensemble)
            model.save(draft / "model")
            write_tables(draft, comparison, run.task.labels, notes)
            run_folder.write_predictions(draft, run, ensemble)
            if texts:
                write_rows(draft, run, ensemble)
        with stopwatch.stage("reporting"):
            mistakes = find_mistakes(run.task, ensemble, member_systems(run, comparison))
            write_mistakes(draft, mistakes, texts)
            write_report(draft, run, comparison, model.flagging, mistakes, notes, texts)
        record = run_folder.run_record(run, ensemble, notes)
        write_json(draft / run_folder.MARKER, {**record, "seconds": stopwatch.seconds})
    if not texts:
        remove_rows(folder)  # An earlier run's.
    return Result(folder, comparison, record["vote"]["weights"], notes)
