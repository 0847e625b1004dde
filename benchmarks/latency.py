"""From an edit to its diagnostic, in short and in long documents.

    python benchmarks/latency.py [--edits 30] [--lines 500 50000] [--chapters FOLDER]

An author moves to a random place, types a derivation there, and then spoils it. Both edits are timed, from sending the
change to receiving the diagnostics that show it. The first finds the worker cold; the second is ordinary typing.
With `--chapters`, the text around the edits is real: the longest LaTeX files in that folder, one after another.
"""

import argparse
import itertools
import random
import re
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from editing import started_in

from editors import lsp_client
from slipcheck.sources.reading import read_text

NAME, LINES_IN_SECTION, ROWS = "notes.tex", 100, 64
NUMBERS = itertools.count(2)
# Commands that would end the joined document, or look for files that are not there.
UNJOINABLE = re.compile(r"\\(?:(?:begin|end)\{document\}|documentclass|endinput|input\b|include\b|subfile)")


def derivation(rows=3):
    """No two are alike. Each row ends with the constant term."""
    p, q = random.randrange(2, 30), next(NUMBERS)
    steps = [rf"x^2 + {2 * p + q - row}x + {row + 1}x - x + {p * p}" for row in range(rows - 1)]
    lines = " \\\\\n  &= ".join([rf"(x + {p})^2 + {q}x &= (x + {p})(x + {p}) + {q}x", *steps])
    return f"Multiplying out the brackets, in which $x$ is real, gives\n\\begin{{align}}\n{lines}\n\\end{{align}}\n\n"


def notes(lines, has_sections):
    parts = [derivation() + "The figure shows how the terms compare.\n\n" for _ in range(lines // 9)]
    heading = "\\section{Part}\n" * has_sections
    return "".join(heading * (at % (LINES_IN_SECTION // 9) == 0) + part for at, part in enumerate(parts))


def chapters(lines, folder):
    files = sorted(folder.rglob("*.tex"), key=lambda path: -path.stat().st_size)
    bodies = (read_text(path).rpartition(r"\begin{document}")[2] for path in files)
    joined = (line for body in bodies for line in UNJOINABLE.sub("", body).splitlines())
    return "\n".join(itertools.islice(joined, lines)) + "\n\n"


def is_shown(editor, line):
    return any(own["range"]["start"]["line"] == line for own in editor.diagnostics(NAME))


def timed(editor, start, end, typed, line):
    """None if the slip is never shown, as where the text speaks of mistakes or of another algebra."""
    editor.messages.clear()
    sent = editor.splice(NAME, start, end, typed)
    editor.wait(lambda: is_shown(editor, line) or any(not own["checking"] for own in editor.sent("slipcheck/status")))
    elapsed = 1000 * (time.perf_counter() - sent)
    was_shown = is_shown(editor, line)
    editor.settled(NAME)
    return elapsed if was_shown else None


def visit(editor, rows):
    """The times for the first edit at a place, and for a later one."""
    text, typed = editor.texts[NAME], derivation(rows)
    at = random.choice([found.end() for found in re.finditer(r"\.\n\n", text)])
    end = random.choice([found.start() for found in re.finditer(r"(?<=\d)(?: \\\\)?\n(?:  &|\\end)", typed)])
    line = text.count("\n", 0, at) + typed.count("\n", 0, end)
    first = timed(editor, at, at, f"{typed[:end]}1{typed[end:]}", line)
    editor.splice(NAME, at + end, at + end + 1, "")
    editor.settled(NAME)
    later = timed(editor, at + end, at + end, "2", line)
    editor.splice(NAME, at, at + len(typed) + 1, "")
    editor.settled(NAME)
    return first, later


def measure(title, text, edits, rows):
    with started_in() as editor:
        editor.check(NAME, text)
        visits = [visit(editor, rows) for _ in range(edits)]
    first, later = ([own for own in times if own] for times in zip(*visits, strict=True))
    figures = (f"median {statistics.median(own):4.0f} ms, worst {max(own):5.0f} ms" for own in (later, first))
    print(f"{title:28} typing: {next(figures)}; first edit at a place: {next(figures)}; {len(later)} edits", flush=True)
    return statistics.median(later)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edits", type=int, default=30)
    parser.add_argument("--lines", type=int, nargs="+", default=[500, 50_000])
    parser.add_argument("--chapters", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    random.seed(0)
    lsp_client.PATIENCE = 1000
    kinds = {
        "sections": (lambda lines: notes(lines, True), 3),
        "no sections": (lambda lines: notes(lines, False), 3),
        f"{ROWS}-row align": (lambda lines: notes(lines, True), ROWS),
    }
    if options.chapters:
        kinds = {"chapters": (lambda lines: chapters(lines, options.chapters), 3)}
    for kind, (make, rows) in kinds.items():
        medians = [measure(f"{kind}, {lines} lines", make(lines), options.edits, rows) for lines in options.lines]
        print(f"{kind}: {medians[-1] / medians[0]:.2f} times as long in the longest as in the shortest")
