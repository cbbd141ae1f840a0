"""Audit data before training: classes, duplicates, and overlap with the test and extra sets."""

import argparse
import json
from typing import TYPE_CHECKING

from brickbat.cli.options import LABEL_MAP, add_read_options, mapped_options

if TYPE_CHECKING:
    from brickbat.corpora.check import Report
    from brickbat.corpora.corpus import Corpus


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a file, - for standard input, or a name such as olid-a")
    parser.add_argument("--test", metavar="DATA", help="the test set (default: a named corpus's own)")
    parser.add_argument(
        "--extra", metavar="DATA", action="append", default=[], help="a further training corpus"
    )
    parser.add_argument(
        "--folds", type=int, default=5, help="the folds that each class must fill (default: 5)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_read_options(parser, LABEL_MAP, slices=True)


def run(arguments: argparse.Namespace) -> None:
    from brickbat.corpora.check import check

    options = mapped_options(arguments, arguments.data, arguments.test, *arguments.extra)
    report = check(
        arguments.data, test=arguments.test, extras=arguments.extra, folds=arguments.folds, **options
    )
    print(json.dumps(report.as_json(), indent=1) if arguments.json else _described(report))


def _described(report: "Report") -> str:
    roles = [("Data", report.training), ("Test", report.test), *(("Extra", it) for it in report.extras)]
    lines = [line for role, corpus in roles if corpus is not None for line in _corpus_lines(role, corpus)]
    for finding in report.findings:
        examples = f" First ids: {', '.join(finding.ids)}." if finding.ids else ""
        lines.append(f"{finding.level}: {finding.corpus}: {finding.message}{examples}")
    warnings = sum(finding.level == "warning" for finding in report.findings)
    return "\n".join([*lines, f"{warnings or 'No'} warning{'s' * (warnings != 1)}."])


def _corpus_lines(role: str, corpus: "Corpus") -> list[str]:
    from brickbat.corpora.check import imbalance_ratio
    from brickbat.corpora.label_sets import UNKNOWN
    from brickbat.notes import count_rows

    counts, ratio = corpus.counts(), imbalance_ratio(corpus)
    names = {it: f"{it} ({corpus.meanings[it][0]})" if corpus.meanings.get(it) else it for it in counts}
    unknown = {
        it: f"  ({rows:,} unknown)" for it, rows in corpus.counts(UNKNOWN).items() if corpus.names and rows
    }
    width = max(map(len, names.values()), default=0)
    return [
        f"{role}: {corpus.name}, {count_rows(len(corpus))}"
        + ", several labels a post" * (not corpus.exclusive)
        + (f", imbalance ratio {ratio:.1f}" if ratio else ""),
        *(
            f"  {names[it]:<{width}} {count:>9,} {count / len(corpus):>6.1%}{unknown.get(it, '')}"
            for it, count in counts.items()
        ),
        *(f"  {note.removeprefix(f'{corpus.name}: ')}" for note in corpus.notes),
        "",
    ]
