"""A study's folder: tables as Markdown, LaTeX and CSV, plots as PNG and PDF, and a page of them all."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brickbat.corpora.corpus import Corpus
from brickbat.inference.prediction import write_predictions
from brickbat.markup import latex_table, markdown_table, markdown_text, plain_table
from brickbat.outputs import STUDY, write_record, writing_folder
from brickbat.stats.systems import Predictions
from brickbat.studies.cells import Cell, Number
from brickbat.tables.writing import write_table
from brickbat.training.task import Task

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_Row = Mapping[str, Cell]


@dataclass
class Results:
    #: A draft, whose files move into place when the study is complete.
    folder: Path
    page: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.page.append(f"{markdown_text(text)}\n")

    def table(self, name: str, rows: Sequence[_Row], caption: str) -> None:
        """Write and print a table. A row maps column titles to cells, and may leave some out."""
        titles = list(dict.fromkeys(title for row in rows for title in row))
        cells = [[row.get(title, "") for title in titles] for row in rows]
        grid = [titles, *([it.text if isinstance(it, Number) else it for it in row] for row in cells)]
        markdown = f"{markdown_table(grid)}\n{markdown_text(caption)}\n"
        (self.folder / f"{name}.md").write_text(markdown, encoding="utf-8")
        (self.folder / f"{name}.tex").write_text(latex_table(grid, caption, name), encoding="utf-8")
        exact = {title: own for title in titles for title, own in _exact(title, rows)}
        write_table(self.folder / f"{name}.csv", list(exact), zip(*exact.values(), strict=True))
        self.page.append(f"## {markdown_text(name)}\n\n{markdown}")
        print(f"\n{name}\n{plain_table(grid)}", flush=True)

    @contextmanager
    def plot(self, name: str, caption: str, panels: int = 1) -> Iterator[list["Axes"]]:
        """Yield Matplotlib axes, side by side, to draw on."""
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        with rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
            figure = Figure(figsize=(2.5 + 4 * panels, 3.8), layout="constrained")
            axes = list(figure.subplots(1, panels, sharey=True, squeeze=False)[0])
            yield axes
            if (legend := axes[0].get_legend_handles_labels())[0]:
                figure.legend(*legend, loc="outside right upper", frameon=False)
            figure.savefig(self.folder / f"{name}.png", dpi=120)
            figure.savefig(self.folder / f"{name}.pdf", metadata={"CreationDate": None})
        self.page.append(f"## {markdown_text(name)}\n\n![](<{name}.png>)\n\n{markdown_text(caption)}\n")

    def predictions(self, name: str, task: Task, found: Predictions) -> None:
        """The test set's predictions, as in a run's `predictions.csv`."""
        assert task.test
        write_predictions(self._predictions(name), task.test, task.labels, found)

    def labels(self, name: str, corpus: Corpus, labels: Sequence[str]) -> None:
        """An `id,label` file."""
        write_table(self._predictions(name), ["id", "label"], zip(corpus.ids, labels, strict=True))

    def _predictions(self, name: str) -> Path:
        (folder := self.folder / "predictions").mkdir(exist_ok=True)
        return folder / f"{name}.csv"


def _exact(title: str, rows: Sequence[_Row]) -> Iterator[tuple[str, list[Any]]]:
    """A column's values for the CSV, and a second column if they come in pairs."""
    cells = [row.get(title, "") for row in rows]
    yield title, [it.value if isinstance(it, Number) else it for it in cells]
    if pairs := [it for it in cells if isinstance(it, Number) and it.second is not None]:
        yield f"{title} {pairs[0].suffix}", [it.second if isinstance(it, Number) else None for it in cells]


@contextmanager
def results_folder(out: Path, title: str, profile: str) -> Iterator[Results]:
    """Yield the results to add to. If the study fails, `out` stays as it was."""
    with writing_folder(out, STUDY) as draft:
        results = Results(draft, [f"# {markdown_text(title)}\n", f"Profile: {markdown_text(profile)}.\n"])
        yield results
        (draft / "README.md").write_text("\n".join(results.page), encoding="utf-8")
        write_record(draft / STUDY, {"study": title, "profile": profile})
