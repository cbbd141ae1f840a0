"""Any data source as a stream of rows."""

from pathlib import Path

from brickbat.data_sources.catalogue import find_corpus
from brickbat.data_sources.files import read_file
from brickbat.data_sources.loading import load_test
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.data_sources.table import Table

__all__ = ["Table", "open_table"]


def open_table(source: str | Path, options: ReadOptions = AUTOMATIC) -> Table:
    """Every row and column of a file. A named corpus gives the id, text and label of its test rows."""
    if not find_corpus(source):
        return read_file(source, options)
    corpus = load_test(source)
    columns = {"id": corpus.ids, "text": corpus.texts} | ({"label": corpus.labels} if corpus.labels else {})
    return Table.of(
        corpus.name, list(columns), map(list, zip(*columns.values(), strict=True)), notes=corpus.notes
    )
