"""A comparison as tables: scores, folds and significance, in CSV, Markdown and LaTeX."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from brickbat.arrays import Floats
from brickbat.markup import Bold, latex_table, markdown_list, markdown_table
from brickbat.notes import Note, caveats
from brickbat.stats.estimates import Interval
from brickbat.stats.significance import Pair
from brickbat.stats.systems import Comparison
from brickbat.tables.writing import write_table


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def interval_text(interval: Interval, sign: str = "") -> str:
    return f"{interval[0]:{sign}.3f} to {interval[1]:{sign}.3f}"


def spread_text(scores: Floats) -> str:
    return f"{scores.mean():.3f}" + (f" ± {scores.std(ddof=1):.3f}" if scores.size > 1 else "")


def systems_grid(comparison: Comparison) -> list[list[str]]:
    found = comparison.standings()
    grid = [
        ["system", "out of fold", "p vs best", *(["test", "95% interval"] if comparison.intervals else [])]
    ]
    if majority := comparison.majority:
        tested = [f"{majority['test']:.3f}", ""] if comparison.intervals else []
        grid.append(["majority class", f"{majority['oof']:.3f}", "", *tested])
    for system in comparison.systems:
        text, standing = system.score_text(), found[system.name]
        p = "best" if standing.p is None else p_text(standing.p)
        row = [system.name, Bold(text) if standing.bold else text, p]
        if comparison.intervals:
            row += [spread_text(system.macro_f1("test")), interval_text(comparison.intervals[system.name])]
        grid.append(row)
    return grid


def _pair_cells(pair: Pair) -> dict[str, str]:
    p, difference = p_text(pair.p_holm), f"{pair.difference:+.3f}"
    if pair.interval:
        return {"test a - b": difference, "95% interval": interval_text(pair.interval, "+"), "bootstrap p": p}
    return {"Welch p": p} if pair.test == "welch" else {"folds a - b": difference, "corrected t p": p}


def pairs_grid(comparison: Comparison) -> list[list[str]]:
    rows = {(a.name, b.name): {"a": a.name, "b": b.name} for a, b in combinations(comparison.systems, 2)}
    for pair in comparison.pairs:
        rows[pair.a, pair.b] |= _pair_cells(pair)
    return [list(next(iter(rows.values()), ("a", "b"))), *(list(row.values()) for row in rows.values())]


def _captions(comparison: Comparison) -> tuple[str, str]:
    seeds, folds = comparison.systems[0].fold_f1().shape
    over = f"{folds} folds" + f" of {seeds} seeds" * (seeds > 1)
    systems = (
        f"Macro-F1 of all the rows, ± the sd over {over}. Bold marks the best system and all that are not "
        "significantly worse, by a two-tailed paired t-test with the Nadeau-Bengio correction, at 0.05 after "
        "Holm's correction."
    )
    pairs = "Differences in macro-F1. All p-values have Holm's correction. The corrected t is the verdict."
    if comparison.intervals:
        systems += " Test intervals come from a bootstrap over the test rows."
    if seeds > 1:
        pairs += " Welch's test over the seeds ignores which rows were sampled, and so finds too much."
    return systems, pairs


def write_tables(
    folder: Path, comparison: Comparison, labels: Sequence[str], notes: Sequence[Note], name: str
) -> None:
    """`name` keeps this run's LaTeX labels apart from another's."""
    outcomes = [(system.name, outcome) for system in comparison.systems for outcome in system.outcomes]
    write_table(
        folder / "scores.csv",
        ["system", "seed", "split", "macro_f1", "weighted_f1", *(f"f1_{label}" for label in labels)],
        (
            [name, outcome.seed, split, scores.macro_f1, scores.weighted_f1, *scores.per_class]
            for name, outcome in outcomes
            for split, scores in outcome.scores.items()
        ),
    )
    write_table(
        folder / "folds.csv",
        ["system", "seed", "fold", "macro_f1"],
        ([name, it.seed, fold, f1] for name, it in outcomes for fold, f1 in enumerate(it.fold_f1, 1)),
    )
    write_table(
        folder / "significance.csv",
        ["a", "b", "test", "p", "p_holm", "difference", "low", "high"],
        (
            [it.a, it.b, it.test, it.p, it.p_holm, it.difference, *(it.interval or (None, None))]
            for it in comparison.pairs
        ),
    )
    systems, pairs = systems_grid(comparison), pairs_grid(comparison)
    about_systems, about_pairs = _captions(comparison)
    listed = markdown_list(notes)
    page = [markdown_table(systems), f"{about_systems}\n", markdown_table(pairs), f"{about_pairs}\n", listed]
    (folder / "significance.md").write_text("\n".join(filter(None, page)), encoding="utf-8")
    about_systems = " ".join([about_systems, *caveats(notes)])
    tables = [
        "% Needs \\usepackage{booktabs}, and graphicx to fit wide tables.",
        latex_table(systems, about_systems, f"{name} systems"),
        latex_table(pairs, about_pairs, f"{name} pairs", 2),
    ]
    (folder / "significance.tex").write_text("\n".join(tables), encoding="utf-8")
