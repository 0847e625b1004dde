"""The directives that code actions insert: each covers its own step, and leaves the page as it was set."""

import pytest

from editors.lsp_client import Client
from support import check

ONE, OTHER = "1 + 1 = 3", "2 + 2 = 5"
ROOT = "u = \\sqrt{x^2} = -x"
IGNORE, ASSUME = "<!-- slipcheck: ignore -->", "<!-- slipcheck: assume x < 0 -->"


def only(quote):
    return f"slipcheck: ignore only `{quote}`"


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    with Client(folder, environment={"SLIPCHECK_CACHE_DIR": str(folder / ".cache")}) as client:
        yield client


def applied(editor, name, text, fragment, title):
    editor.check(name, text)
    return editor.edited(name, editor.actions(name, fragment)[title]["edit"])


def split(marked):
    """What stands between « and » is inserted."""
    before, _, rest = marked.partition("«")
    inserted, _, after = rest.partition("»")
    return before + after, before + inserted + after


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("a.md", f"| a | b |\n|---|---|\n| ${ONE}$«{IGNORE}» | ${OTHER}$ |\n| c | d |\n"),
        ("a.md", f"| a | b |\n|---|---|\n| ${OTHER}$ | ${ONE}$«<!-- {only('= 3')} -->» |\n"),
        ("a.md", f"a | b\n--|--\n$${ONE}$$«{IGNORE}» | ${OTHER}$\n"),
        ("a.md", f"So ${ONE}$,«{IGNORE}» and  \n${OTHER}$.\n"),
        ("a.md", f"So $`{ONE}`$«{IGNORE}» and ${OTHER}$.\n"),
        ("a.md", f"> So\n> «{IGNORE}\n> »$$\n> {ONE}\n> $$\n> and ${OTHER}$.\n"),
        ("a.md", f"1. «{IGNORE}\n   »$${ONE}$$ {{#eq-one}}\n2. ${OTHER}$\n"),
        ("a.md", f"> «{IGNORE}\n> »```math\n> {ONE}\n> ```\n\n${OTHER}$\n"),
        ("a.md", f"«{IGNORE}\n»```{{math}}\n:label: one\n{ONE}\n```\n\n${OTHER}$\n"),
        ("a.md", f"So ${OTHER}$ and «\n{IGNORE}\n»$$\n{ONE}\n$$\n"),
        ("a.md", f"«<!-- {only('= 3')} -->\r\n»$$\r\n{OTHER} \\\\\r\n{ONE}\r\n$$\r\n"),
        ("a.tex", f"So ${ONE}$ and ${OTHER}$.« % {only('= 3')}»\n"),
        ("a.tex", f"${OTHER}$\nSo ${ONE}$, see \\url{{a%20b}}.« % slipcheck: ignore»\n"),
        ("a.tex", f"So $1 + 3 = 35$ and ${ONE}$.« % {only('1 + 1 = 3')}»\n"),
        ("a.tex", f"\\[ {OTHER}, \\quad {ONE} \\] «% {only('= 3')} »% a remark\n"),
        ("a.tex", f"\\begin{{gather}}\n{OTHER} \\\\\n{ONE}« % slipcheck: ignore»\n\\end{{gather}}\n"),
        ("a.tex", f"«% {only('= 3')}\n»So $3 + 3 = 7$, ${OTHER}$ and ${ONE}$. % {only('= 7')}\n"),
    ],
)
def test_ignoring_a_step_leaves_the_other_slip_and_the_layout(editor, name, marked):
    before, after = split(marked)
    assert applied(editor, name, before, ONE, "Ignore this step") == after
    [left] = editor.check(name, after)
    line = after.split("\n")[left["range"]["start"]["line"]]
    assert line[left["range"]["start"]["character"] :].startswith(("= 5", "= 35"))


def test_both_links_of_a_wrong_middle_line_are_silenced_and_the_others_still_checked(editor):
    text = "$$\n(a+b)^2 = (a+b)(a+b) \\\\\n= a^2 + ab + b^2 \\\\\n= b^2 + 2ab + a^2\n$$\n"
    after = applied(editor, "chain.md", text, "= a^2 + ab", "Ignore this step")
    assert after.startswith("<!-- slipcheck: ignore only `= a^2 + ab + b^2` `= b^2 + 2ab + a^2` -->\n$$")
    assert editor.check("chain.md", after) == []
    assert [hint["label"] for hint in editor.hints("chain.md")] == ["✓"]


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("b.md", f"| a | b |\n|---|---|\n| c | «{ASSUME}»${ROOT}$ |\n"),
        ("b.md", f"> We have« {ASSUME}»\n> ${ROOT}$ here.\n"),
        ("b.md", f"> We have\n> «{ASSUME}\n> »$$\n> {ROOT}\n> $$\n"),
        ("b.md", f"- «{ASSUME}\n  »${ROOT}$\n"),
        ("b.md", f"With «{ASSUME}»$y = 2z$ and ${ROOT}$.\n"),
        ("b.tex", f"«% slipcheck: assume x < 0\n»With $y =\n2z$ and ${ROOT}$.\n"),
    ],
)
def test_a_suggested_directive_stays_inside_its_table_quote_or_list(editor, name, marked):
    before, after = split(marked)
    assert applied(editor, name, before, "= -x", "Add `assume x < 0`") == after
    assert "verifies this step" in editor.hover(name, "= -x")
    assert editor.check(name, after) == []
    assert editor.hover(name, "= -x").startswith("✓")


def test_a_quote_that_matches_nothing_is_a_problem_and_silences_nothing():
    found = check(f"So ${ONE}$. % {only('= 4')}\n")
    assert [claim.verdict for claim in found.claims] == ["refuted"]
    assert "is not in its row or formula" in found.problems[0].message


def test_other_words_after_ignore_are_still_a_comment():
    found = check(f"So ${ONE}$ and ${OTHER}$. % slipcheck: ignore only for now, see `x`\n")
    assert not found.claims and not found.problems
