"""Tables in Markdown and LaTeX, in which users' text stays text."""

import re
from collections.abc import Sequence


class Bold(str):
    """A cell to emphasise."""


Grid = Sequence[Sequence[str]]

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's closing backslashes these two would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
}


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=//)", r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    printable = "".join(filter(str.isprintable, " ".join(text.split())))
    escaped = printable.translate(str.maketrans(_LATEX))
    # A sign is a minus, and TeX must not join two hyphens into a dash, or "!`" into "¡".
    return re.sub(r"(?<=[-!?])(?=[-`])", "{}", re.sub(r"(?<!\S)-(?=\d)", "$-$", escaped))


def markdown_list(items: Sequence[str]) -> str:
    return "".join(f"- {markdown_text(item)}\n" for item in items)


def markdown_table(grid: Grid) -> str:
    """The first row is the header."""
    header, *rows = (
        [f"**{markdown_text(cell)}**" if isinstance(cell, Bold) else markdown_text(cell) for cell in row]
        for row in grid
    )
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def latex_table(grid: Grid, caption: str, name: str, text_columns: int = 1) -> str:
    """A booktabs table. The first row is the header."""
    header, *rows = (
        " & ".join(
            rf"\textbf{{{latex_text(cell)}}}" if isinstance(cell, Bold) else latex_text(cell) for cell in row
        )
        + r" \\"
        for row in grid
    )
    alignment = "l" * text_columns + "r" * (len(grid[0]) - text_columns)
    label = "-".join(re.findall("[a-z0-9]+", name.lower()))
    opening = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{latex_text(caption)}}}",
        rf"\label{{tab:{label}}}",
    ]
    body = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    # A table that is too wide shrinks to fit, in a document that has graphicx.
    fit = [
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
    ]
    return "\n".join([*opening, *fit, *body, r"\end{tabular}}", r"\end{table}", ""])


def plain_table(grid: Grid) -> str:
    """Aligned columns for a terminal, with a star for bold."""
    cells = [
        ["".join(filter(str.isprintable, cell)) + " *" * isinstance(cell, Bold) for cell in row]
        for row in grid
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
