"""A notebook that the editor shows as cells. They are put together as a file again, so it is read like any other."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from slipcheck.lsp.notes import LINES_NAMED
from slipcheck.lsp.positions import Page, apply_changes
from slipcheck.sources.notebook import MAGIC
from slipcheck.sources.source import Source

SYNC = types.NotebookDocumentSyncOptions(
    notebook_selector=[types.NotebookDocumentFilterWithNotebook(notebook="jupyter-notebook")], save=True
)
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Notebook:
    def __init__(self, cells: Iterable[types.NotebookCell], texts: Iterable[types.TextDocumentItem]) -> None:
        self.cells = list(cells)
        self.texts = {own.uri: own.text for own in texts}

    @property
    def uris(self) -> tuple[str, ...]:
        return tuple(cell.document for cell in self.cells)

    @property
    def text(self) -> str:
        """Each line of a cell has a line of its own, as in a saved notebook. Code is left out."""
        texts = ((cell.kind == types.NotebookCellKind.Markup, self.texts.get(cell.document, "")) for cell in self.cells)
        shown = (text if is_markup or MAGIC.match(text) else "" for is_markup, text in texts)
        cells = [{"cell_type": "markdown", "source": LINE.findall(text)} for text in shown]
        return json.dumps({"cells": cells}, indent=1, ensure_ascii=False)

    def change(self, changes: types.NotebookDocumentCellChanges, encoding: str) -> None:
        if structure := changes.structure:
            start = structure.array.start
            self.cells[start : start + structure.array.delete_count] = structure.array.cells or ()
            for closed in structure.did_close or ():
                self.texts.pop(closed.uri, None)
            self.texts |= {own.uri: own.text for own in structure.did_open or ()}
        changed = {cell.document: cell for cell in changes.data or ()}
        self.cells = [changed.get(cell.document, cell) for cell in self.cells]
        for edit in changes.text_content or ():
            before = Source(Path(), self.texts.get(edit.document.uri, ""))
            self.texts[edit.document.uri] = apply_changes(before, edit.changes, encoding, True).text


def in_cells(message: str, page: Page) -> str:
    """A localization names lines of the file, which an editor that shows cells does not have."""

    def renamed(found: re.Match[str]) -> str:
        lines = map(int, re.findall(r"\d+", found["lines"]))
        return " and ".join(page.line_name(_first_offset(page, line)) for line in lines)

    return LINES_NAMED.sub(renamed, message) if page.cells else message


def _first_offset(page: Page, line: int) -> int:
    saved = page.source.saved
    return page.source.offset(line, saved.line(min(line, len(saved.line_starts))).find('"') + 2)
