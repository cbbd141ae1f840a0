"""List the catalogue of public corpora and lexicons, or download from it."""

import argparse

from brickbat.markup import plain_table


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("list", help="show every name, and whether its files are present")
    fetch = actions.add_parser("fetch", help="download from the authors' repository, or say where to get it")
    fetch.add_argument("names", metavar="NAME", nargs="+", help="a name from `brickbat data list`")


def run(arguments: argparse.Namespace) -> None:
    if arguments.action == "list":
        _list()
    else:
        _fetch(arguments.names)


def _list() -> None:
    from brickbat.corpora.catalogue import entries
    from brickbat.storage import data_folder

    rows = [("name", "kind", "status", "what", "credit (terms)")]
    for entry in sorted(entries(), key=lambda it: it.kind):
        absent = "fetchable" if entry.download else "by hand"
        status = absent if entry.missing_files() else "present"
        rows.append((entry.name, entry.kind, status, entry.title, f"{entry.credit} ({entry.terms})"))
    print(plain_table(rows))
    print(f"\nData folder: {data_folder()} (set BRICKBAT_DATA to move it). The texts are offensive.")
    print("`brickbat data fetch NAME` downloads a fetchable entry, and says where to get the others.")


def _fetch(names: list[str]) -> None:
    from brickbat.corpora.fetching import fetch

    for entry in map(fetch, names):
        print(f"{entry.name} is in {entry.root}. Terms: {entry.terms}. Cite {entry.credit}: {entry.citation}")
