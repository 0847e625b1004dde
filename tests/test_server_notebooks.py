"""Notebooks, as the cells that VS Code sends and as the JSON that other editors open."""

import json

import pytest

from editors.lsp_client import lines

DEFINITION = "Let $s = a + b$."
SLIP = "é 𝛼 Then\n$$ s^2 = (a+b)(a+b) = a^2 + ab + b^2 $$"
MARKUP, CODE = 1, 2


class Notebook:
    """Each cell is known by a name."""

    def __init__(self, editor, name, cells):
        self.editor, self.name, self.version = editor, name, 1
        editor.versions[name] = 1
        made = [self._cell(*cell) for cell in cells]
        document = {**self._identity, "notebookType": "jupyter-notebook", "cells": [cell for cell, _ in made]}
        params = {"notebookDocument": document, "cellTextDocuments": [text for _, text in made]}
        editor.notify("notebookDocument/didOpen", params)
        editor.settled(name)

    @property
    def _identity(self):
        return {"uri": self.editor.uri(self.name), "version": self.editor.versions[self.name]}

    def __getitem__(self, cell):
        return f"vscode-notebook-cell:{self.editor.folder / self.name}#{cell}"

    def _cell(self, cell, kind, text):
        self.editor.texts[self[cell]] = text
        item = {"uri": self[cell], "languageId": "markdown" if kind == MARKUP else "python", "version": 1, "text": text}
        return {"kind": kind, "document": self[cell]}, item

    def _change(self, **cells):
        self.editor.versions[self.name] += 1
        self.editor.notify(
            "notebookDocument/didChange", {"notebookDocument": self._identity, "change": {"cells": cells}}
        )
        self.editor.settled(self.name)

    def insert(self, at, *cell):
        made, text = self._cell(*cell)
        self._change(structure={"array": {"start": at, "deleteCount": 0, "cells": [made]}, "didOpen": [text]})

    def delete(self, at, cell):
        self._change(structure={"array": {"start": at, "deleteCount": 1}, "didClose": [{"uri": self[cell]}]})

    def apply(self, cell, edit):
        changes = [{"range": own["range"], "text": own["newText"]} for own in edit["changes"][self[cell]]]
        self.editor.texts[self[cell]] = self.editor.edited(self[cell], edit)
        self._change(textContent=[{"document": {"uri": self[cell], "version": 2}, "changes": changes}])


def opened(editor, name, slip=SLIP):
    return Notebook(editor, name, [("one", MARKUP, DEFINITION), ("code", CODE, "'$1 + 1 = 3$'"), ("two", MARKUP, slip)])


def test_a_cell_is_checked_with_the_cells_before_it(editor):
    book = opened(editor, "cells.ipynb")
    [found] = editor.diagnostics(book["two"])
    assert found["range"]["start"] == editor.position(book["two"], "= a^2")
    assert editor.diagnostics(book["one"]) == editor.diagnostics(book["code"]) == editor.hints(book["one"]) == []
    assert [(hint["position"]["line"], hint["label"]) for hint in editor.hints(book["two"])] == [(1, "✓")]
    assert "line 1 of cell 1" in editor.hover(book["two"], "s^2")
    target = editor.definition(book["two"], "s^2")
    assert (target["uri"], target["range"]["start"]) == (book["one"], editor.position(book["one"], "s ="))
    assert editor.request("textDocument/codeLens", editor.document(book["one"])) == []
    assert lines(editor.request("textDocument/codeLens", editor.document(book["two"]))) == [2]


@pytest.mark.parametrize("title", ["Replace `\\gamma b` with `2\\gamma b`", "Ignore this step"])
def test_an_action_edits_the_cell_and_not_its_json(editor, title):
    text = "So\n$$ (\\gamma+b)^2 = (\\gamma+b)(\\gamma+b) = \\gamma^2 + \\gamma b + b^2 $$"
    book = opened(editor, f"{title[:3]}.ipynb", text)
    book.apply("two", editor.actions(book["two"], "\\gamma b")[title]["edit"])
    assert editor.diagnostics(book["two"]) == [] and "\\\\" not in editor.texts[book["two"]]


def test_cells_come_and_go(editor):
    book = opened(editor, "moved.ipynb")
    before = editor.diagnostics(book["two"])
    book.insert(0, "new", CODE, "%%latex\n$1 + 1 = 3$")
    assert lines(editor.diagnostics(book["new"])) == [2] and editor.diagnostics(book["two"]) == before
    book.delete(3, "two")
    assert editor.diagnostics(book["two"]) == [] and editor.hover(book["two"], "ab") == ""
    closing = {"notebookDocument": {"uri": editor.uri("moved.ipynb")}, "cellTextDocuments": []}
    editor.notify("notebookDocument/didClose", closing)
    editor.wait(lambda: not editor.diagnostics(book["new"]))


def test_localize_counts_the_lines_of_the_cell(editor):
    book = opened(editor, "localize.ipynb")
    editor.answer(editor.execute(editor.actions(book["two"], "ab")["Localize faulty steps"]["command"]))
    assert editor.sent("window/showMessage")[-1]["message"].endswith("faulty: line 2 of cell 3")


def saved(*texts):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": text.splitlines(keepends=True)} for text in texts]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


@pytest.mark.parametrize("title", ["Replace", "Ignore this step"])
def test_the_json_of_a_notebook_is_checked_where_it_stands(editor, title):
    [found] = editor.check("raw.ipynb", saved(DEFINITION, SLIP.replace("(a+b)(a+b)", "(a+b)\\cdot(a+b)")), "json")
    assert found["range"]["start"] == editor.position("raw.ipynb", "= a^2")
    assert editor.hover("raw.ipynb", "ab + b^2").startswith("✗") and editor.hover("raw.ipynb", "nbformat") == ""
    assert editor.definition("raw.ipynb", "s^2")["range"]["start"] == editor.position("raw.ipynb", "s = a")
    [action] = [own for name, own in editor.actions("raw.ipynb", "ab + b^2").items() if name.startswith(title)]
    after = editor.edited("raw.ipynb", action["edit"])
    assert json.loads(after) and editor.check("raw.ipynb", after) == []


def test_the_review_names_the_cell_of_a_notebook_that_is_not_open(editor):
    (editor.folder / "closed.ipynb").write_text(saved(DEFINITION, SLIP))
    [entry] = [own for own in editor.run("slipcheck.review")["entries"] if own["uri"] == editor.uri("closed.ipynb")]
    assert (entry["cell"], lines([entry, entry["fix"]["edit"]])) == (2, [2, 2])
