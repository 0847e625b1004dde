"""The hover as a calculator: what a step rests on, what a symbol is, and where it comes from."""

import pytest

from editors.lsp_client import CAPABILITIES, Client, hover_in_full, position_in


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    capabilities = {**CAPABILITIES, "experimental": {"slipcheckStatus": True, "slipcheckHoverShowsDiagnostics": True}}
    with Client(folder, None, capabilities, environment={"SLIPCHECK_CACHE_DIR": str(folder / ".cache")}) as client:
        yield client


def test_the_hover_does_not_repeat_the_diagnostic_that_is_shown_above_it(editor):
    [found] = editor.check("repeat.tex", "\\[ y = (a+b)(a+b)\n= a^2 + ab + b^2 \\]\n")
    text = editor.hover("repeat.tex", "ab + b^2")
    assert text.startswith("✗ **refuted**: the chance of a real slip")
    assert found["message"] not in text and "this is" not in text


def test_beside_the_squiggle_the_hover_says_it_all(editor):
    [found] = editor.check("beside.tex", "\\[ 1 + 1 = 3 \\]\n")
    assert found["message"] in editor.hover("beside.tex", "1 + 1")


def test_a_step_links_to_what_it_rests_on(editor):
    editor.check(
        "rests.tex",
        "Let\n\\[ u = 2 s \\]\nand\n\\[ v = \\mystery{s} . \\]\nThen\n\\[ w = u^2 = 4 s^2 , \\]\n\\[ z = v + 1 \\]",
    )
    uri = editor.uri("rests.tex")
    used = editor.hover("rests.tex", "4 s^2")
    assert used.count(f"[line 2]({uri}#L2)") == 1 and "`u = 2" in used
    assert f"rests on [line 4]({uri}#L4) (" in editor.hover("rests.tex", "+ 1")


def test_a_symbol_has_its_definition_kind_and_dimension(editor):
    text = (
        "% slipcheck: dim m = mass\nA bead of mass $m$ makes $n$ turns, where $n$ is an integer and $m > 0$.\n"
        "\\[ M = n m \\]\nSo\n\\[ P = 2 M + m n \\]\n"
    )
    editor.check("symbol.tex", text)
    assert f"Defined in [line 3]({editor.uri('symbol.tex')}#L3): `M = n m`" in hover_in_full(
        editor, "symbol.tex", "M + "
    )
    mass = hover_in_full(editor, "symbol.tex", "m n \\]")
    assert "#L2): A bead of mass `m` makes" in mass and "Kind: `m > 0`" in mass and "Dimension: " in mass
    assert "Kind: integer" in hover_in_full(editor, "symbol.tex", "n \\]")


@pytest.mark.parametrize(
    "marked",
    [
        "$E = 1 + a$, and again \\[ »E = 2 + b \\] so $y = «E^2$, and later $E = 3 + c$",
        "\\[ »u = 2s \\] \\[ u = s + s \\] $y = «u$",
        "The position $»x$. At $x = 0$, $y = «x + 1$",
        "\\[ y = \\frac{«k}{2} \\] where $»k$ is the stiffness",
        "$»\\mathbf{v} = \\mathbf{a} t$, $v = 2 w$, $y = |«\\mathbf{v}|$",
        "\\newcommand{\\vect}[1]{\\mathbf{#1}} $»\\vect{v} = \\vect{a} t$, $v = 2 w$, $y = |«\\vect{v}|$",
        "$»k_{B} = 2 w$, $k = 3 w$, $y = k_«B T$",
        "$»a_n = 1/n$, so $y = «a_{n+1}$",
        "$»f(x) = x^2$ \\section{Later} $y = «f(2)$",
        "$»\\omega = 2 w$ \\section{Later} $y = \\om«ega t$",
        "% slipcheck: let »\\gamma = 2 w\n$y = «\\gamma$",
        "$k = 2 w$ \\section{Later} $y = «k$",
        "$t = 2 w$, \\[ y = 1 \\text{ a«t rest} \\]",
        "The pair $\\left(a, b\\right)$, $y = «\\left| x \\right|$",
        "The index $»n$, $y = \\sum_«n a$",
        "$x = 2 w$, $y = «\\sin x$",
    ],
)
def test_go_to_definition(editor, marked):
    """From « to », if there is one."""
    editor.check("go.tex", text := marked.replace("«", "").replace("»", ""))
    found = editor.definition("go.tex", marked.replace("»", "").partition("«")[2])
    wanted = marked.replace("«", "").find("»")
    assert (found["range"]["start"] if found else None) == (position_in(text, wanted) if wanted >= 0 else None)


def test_a_definition_is_found_in_another_chapter(editor):
    (book := editor.folder / "book").mkdir()
    (book / "main.tex").write_text("\\documentclass{book}\\begin{document}\\input{one}\n\\input{two}\\end{document}")
    (book / "one.tex").write_text("\\section{One}\n\\[ H = p^2 + q^2 \\]\n")
    editor.check("book/two.tex", "\\section{Two}\n\\[ y = 2 H \\]\n")
    assert editor.definition("book/two.tex", "H \\]")["uri"] == editor.uri("book/one.tex")
    assert "[line 2 of one.tex](" in editor.hover("book/two.tex", "H \\]")
