import re

from hypothesis import given
from hypothesis import strategies as st

from brickbat.markup import Bold, latex_table, latex_text, markdown_table, plain_table


def test_text_stays_text():
    grid = [["name", "f1"], ["[a]_b|<i>\n\\input{x} 5%", Bold("0.8 ± 0.1")]]
    assert markdown_table(grid).splitlines()[2] == r"| \[a\]\_b\|\<i\> \\input{x} 5% | **0.8 ± 0.1** |"
    assert (
        r"{[}a]\_b\textbar{}\textless{}i\textgreater{} "
        r"\textbackslash{}input\{x\} 5\% & \textbf{0.8 $\pm$ 0.1} \\" in latex_table(grid, "caption", "name")
    )
    assert plain_table([["a\x1b[2J", Bold("b")]]) == "a[2J  b *"


@given(st.text("\\{}$&#^_%~ab \n"))
def test_latex_keeps_no_active_character(text):
    rest = re.sub(r"\\text(backslash|asciitilde|asciicircum)\{\}|\\[&%$#_{}]", "", latex_text(text))
    assert set(rest) <= set("ab ")
