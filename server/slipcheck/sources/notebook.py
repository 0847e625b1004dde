"""The Markdown cells of a Jupyter notebook. Positions are those of the `.ipynb` file as it is saved."""

import json
import re
from bisect import bisect_right
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]

from slipcheck.sources.items import Document, FileProblem, Surroundings
from slipcheck.sources.markdown import scan_markdown
from slipcheck.sources.source import Extract, Source

# Each is one character of the text.
ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
# A code cell that starts so is typeset.
MAGIC = re.compile(r"%%(?:latex|markdown)\b")


class Placed(str):
    """A string of the JSON, and where its contents stand in the file."""

    span: tuple[int, int]


class Cells(Extract):
    def __init__(self, file: Source, cells: list[list[Placed]]) -> None:
        # From each of `starts` on, the text runs in step with the file from the offset in `saved_starts`.
        starts, saved_starts, ends, length = [0], [0], [], 0
        for lines in cells:
            for line in lines:
                first, last = line.span
                starts.append(length)
                saved_starts.append(first)
                for escape in ESCAPE.finditer(file.text, first, last):
                    starts.append(starts[-1] + escape.start() - saved_starts[-1] + 1)
                    saved_starts.append(escape.end())
                length += len(line)
            ends.append(length := length + 2)
        super().__init__("".join("".join(lines) + "\n\n" for lines in cells), file)
        vars(self).update(cell_ends=ends, steps=(starts, saved_starts))

    def position(self, offset: int) -> tuple[int, int]:
        starts, saved_starts = vars(self)["steps"]
        step = bisect_right(starts, offset) - 1
        return self.saved.position(min(saved_starts[step] + offset - starts[step], len(self.saved.text)))

    def offset(self, line: int, column: int = 1) -> int:
        """The inverse of `position`. What stands between two strings of the file belongs to the first."""
        starts, saved_starts = vars(self)["steps"]
        at = self.saved.offset(line, column)
        step = bisect_right(saved_starts, at) - 1
        last = (starts[step + 1] if step + 1 < len(starts) else len(self.text)) - 1
        return int(max(min(starts[step] + at - saved_starts[step], last), starts[step]))

    def cell(self, offset: int) -> int:
        return bisect_right(self.cell_ends, offset) + 1

    def spelled(self, latex: str) -> str:
        return json.dumps(latex, ensure_ascii=False)[1:-1]


def scan_notebook(file: Source, surroundings: Surroundings) -> Document:
    try:
        return scan_markdown(Cells(file, [_lines(cell) for cell in _parse(file.text)["cells"]]), surroundings)
    except json.JSONDecodeError as error:
        problem = FileProblem(file, error.pos, f"the notebook is not valid JSON: {error.msg.lower()}")
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError):
        problem = FileProblem(file, 0, "the notebook has no list of cells in format 4; open it in Jupyter and save it")
    return Document(file, problems=[problem], sources={file.path: file})


def _lines(cell: dict[str, Placed | list[Placed]]) -> list[Placed]:
    lines = [own] if isinstance(own := cell["source"], Placed) else own
    return lines if cell["cell_type"] == "markdown" or MAGIC.match("".join(lines[:1])) else []


def _parse(text: str) -> dict[str, list[dict[str, Placed | list[Placed]]]]:
    def placed_string(whole: str, start: int, strict: bool) -> tuple[Placed, int]:
        contents, end = scanstring(whole, start, strict)
        placed = Placed(contents)
        placed.span = (start, end - 1)
        return placed, end

    decoder = json.JSONDecoder()
    vars(decoder)["parse_string"] = placed_string
    vars(decoder)["scan_once"] = py_make_scanner(decoder)
    return dict(decoder.decode(text))
