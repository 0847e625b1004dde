"""Notebooks, MyST, reStructuredText and Sweave: a slip is found on its line, and code is left alone."""

import json

import pytest

from support import apply_fix, check, check_files

SLIP, CODE = r"2+3\cdot4 = 2+12 = 15", "$1+1 = 1+1+1 = 4$"
PAGES = {
    "rule.md": f"---\n\nA sum: ${SLIP}$.\n\n---\n",
    "front.md": f"---\ntitle: {CODE}\n---\n${SLIP}$",
    "ticks.md": f"`{CODE}` and $`{SLIP}`$",
    "role.md": f"{{code}}`{CODE}` and {{math}}`{SLIP}`",
    "fence.md": f"```{{code-cell}}\n{CODE}\n```\n\n```{{math}}\n:label: a\n\n{SLIP}\n```",
    "colons.md": f":::{{math}}\n---\nlabel: a\n---\n{SLIP}\n:::",
    "nested.md": f"````{{note}}\n```python\n{CODE}\n```\n$${SLIP}$$\n````\n\n```\n{CODE}\n```",
    "spaced.md": f"$$\n\\begin{{aligned}}\n\n{SLIP}\n\n\\end{{aligned}}\n$$\n",
    "blank.md": f"$$\\begin{{aligned}}\n\nx\n\\end{{aligned}}$$\nand\n$${SLIP}$$",
    "listed.md": f"- ```python\n  a = 1\n\n  {CODE}\n  ```\n\n$${SLIP}$$",
    "quoted.md": f"> ```\n> {CODE}\n\n$${SLIP}$$",
    "beside.md": f"```{{math}} {SLIP}\n```",
    "hashes.md": f"---\n{'#' * 60}\n\n${SLIP}$",
    "item.rst": f"- Run this::\n\n      {CODE}\n\n  Then :math:`{SLIP}`.",
    "inline.Rnw": f"\\Sexpr{{mean(d$x)}} and ${SLIP}$",
    "defined.md": "$\\def\\six{6}$\n\n\\newcommand{\\twice}[1]{2\\cdot#1}\n\n$$2+3\\cdot4 = 2+\\twice\\six = 15$$",
    "settings.md": "---\nmath:\n  '\\twice': '2\\cdot#1'\n---\n$$2+3\\cdot4 = 2+\\twice{6} = 15$$",
    "directive.rst": f"Code::\n\n  {CODE}\n\n"
    f".. note::\n\n   .. math::\n      :label: a\n\n      1 = 1\n\n      {SLIP}\n\n   a = b",
    "one-line.rst": f".. code-block:: sh\n\n   {CODE}\n\n.. math:: {SLIP}\n\n.. {CODE}\n",
    "role.rst": f"``{CODE}`` and :math:`{SLIP}`",
    "default.rst": f".. default-role:: math\n\nA `link <a = b>`_ and `{SLIP}`",
    "chunks.Rnw": f"<<a>>=\nx$y # {CODE}\n@ %def x\n${SLIP}$",
}


def slips(report):
    return [claim for claim in report.claims if claim.verdict == "refuted"]


def notebook(*cells, **options):
    saved = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": saved, "nbformat": 4}, **options)


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_only_the_slip_is_found_however_the_file_is_saved(tmp_path, name, encoding, newline):
    (tmp_path / name).write_text(PAGES[name], encoding, newline=newline)
    [report] = check_files([tmp_path]).files
    [slip] = slips(report)
    assert PAGES[name].split("\n")[slip.line - 1][slip.column - 1 :].startswith("= 15")
    assert not report.problems and len(report.claims) == 2 + name.startswith("directive")


@pytest.mark.parametrize("options", [{}, {"indent": 1}, {"indent": 2, "ensure_ascii": False}])
def test_a_notebook_has_the_positions_of_its_file_and_a_fix_keeps_it_valid(options):
    display = 'A "𝛼"\n$$\n\\frac{1}{2} + \\frac{1}{3} = \\frac{3}{6} + \\frac{2}{6}\n = \\frac{1}{6}\n$$'
    text = notebook(("code", CODE), ("markdown", "```\nleft open"), ("markdown", display), **options)
    [slip] = slips(check(text, "a.ipynb"))
    assert slip.cell == 3 and text.split("\n")[slip.line - 1][slip.column - 1 :].startswith(r"= \\frac{1}{6}")
    assert [claim.verdict for claim in check(apply_fix(text, slip.fix), "a.ipynb").claims] == ["verified"] * 2


@pytest.mark.parametrize(
    ("text", "cause"), [('{"cells": [', "not valid JSON"), ('{"worksheets": []}', "format 4"), ("[1]", "format 4")]
)
def test_a_broken_notebook_is_named(text, cause):
    assert cause in check(text, "a.ipynb").problems[0].message


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("myst.yml", "project:\n  math:\n    '\\twice':\n      macro: '2\\cdot#1'"),
        (
            "_config.yml",
            "sphinx: {config: {mathjax3_config: {tex: {macros: {twice: ['2\\cdot#1', 1]}}}}}",
        ),
        ("_quarto.yml", "format:\n  pdf:\n    include-in-header:\n      text: \\newcommand{\\twice}[1]{2\\cdot#1}"),
    ],
)
def test_a_book_gives_its_pages_their_macros(tmp_path, name, settings):
    (tmp_path / "part").mkdir()
    (tmp_path / name).write_text(settings)
    (tmp_path / "part" / "a.md").write_text(r"$\twice{6} = 12$")
    assert [claim.verdict for claim in check_files([tmp_path / "part" / "a.md"]).files[0].claims] == ["verified"]
