"""The language server under an author's hands: latency of an edit, of a hover, and memory over many edits.

    python benchmarks/editing.py [--edits 40] [--long-edits 2000]

Latency runs from sending the change to receiving the diagnostics that show it, so the debounce is included. Every
edit is new to the server, and the cache on disk is empty. Memory and idle time are read from /proc, on Linux.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from editors.lsp_client import Client, descendants, processor_ticks

NAME = "notes.tex"
BLOCK = r"""The next term needs the square of $x + {p}$, in which $x$ is real. Multiplying out the
brackets and collecting equal powers of $x$ gives
\begin{{align}}
  (x + {p})^2 + {q}x &= (x + {p})(x + {p}) + {q}x \\
    &= x^2 + {double}x + {square} + {q}x \\
    &= x^2 + {middle}x + {last} .
\end{{align}}
Its slope is $\frac{{d}}{{dx}} (x^2 + {middle}x) = 2x + {middle}$, as the figure shows.

"""
HEADING = "\\section{{Part {number}}}\n"
BLOCKS_IN_SECTION = 11


class Notes:
    """Lecture notes of a given length, in sections of 100 lines. No two derivations are alike."""

    def __init__(self, lines):
        self.random, self.fresh = random.Random(0), iter(range(2, 10**9))
        self.blocks = [self.block(wrong=False) for _ in range(lines // 100 * BLOCKS_IN_SECTION)]

    def block(self, wrong):
        p, q = self.random.randrange(2, 30), next(self.fresh)
        return BLOCK.format(p=p, q=q, double=2 * p, square=p * p, middle=2 * p + q, last=p * p + wrong)

    def text(self):
        parts = (
            HEADING.format(number=index) * (index % BLOCKS_IN_SECTION == 0) + block
            for index, block in enumerate(self.blocks)
        )
        return "\\documentclass{article}\n\\begin{document}\n" + "".join(parts) + "\\end{document}\n"

    def edits(self, count):
        """Each text, and its number of slips: a derivation is replaced by a wrong one, and then by a right one."""
        for step in range(count):
            if step % 2 == 0:
                place = self.random.randrange(len(self.blocks))
            self.blocks[place] = self.block(wrong=step % 2 == 0)
            yield self.text(), 1 - step % 2


def timed_edit(editor, text, slips):
    editor.messages.clear()
    started = time.perf_counter()
    editor.change(NAME, text)
    editor.wait(lambda: editor.sent("textDocument/publishDiagnostics") and len(editor.diagnostics(NAME)) == slips)
    elapsed = time.perf_counter() - started
    editor.settled(NAME)
    return 1000 * elapsed


def timed_hover(editor):
    started = time.perf_counter()
    assert "verified" in editor.hover(NAME, "(x + ")
    return 1000 * (time.perf_counter() - started)


def family(editor):
    return [editor.process.pid, *descendants(editor.process.pid)]


def megabytes(editor):
    """Resident memory of the server and its workers."""
    lines = [line for own in family(editor) for line in Path(f"/proc/{own}/status").read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmRSS")) / 1024


def start(folder):
    return Client(folder, environment={"SLIPCHECK_CACHE_DIR": str(Path(folder, "cache"))})


def measure_latency(lines, edits):
    notes = Notes(lines)
    with tempfile.TemporaryDirectory() as folder, start(folder) as editor:
        started = time.perf_counter()
        assert editor.check(NAME, notes.text()) == []
        opening = time.perf_counter() - started
        while "hover again" in editor.hover(NAME, "(x + "):
            pass
        times = [timed_edit(editor, *edit) for edit in notes.edits(edits)]
        hover = statistics.median(timed_hover(editor) for _ in range(11))
        before = processor_ticks(family(editor))
        time.sleep(3)
        idle = processor_ticks(family(editor)) - before
        print(
            f"{lines:>5} lines: first check {opening:.1f} s; "
            f"edit to diagnostic, median {statistics.median(times):.0f} ms, "
            f"90th percentile {statistics.quantiles(times, n=10)[-1]:.0f} ms; repeated hover {hover:.0f} ms; "
            f"{megabytes(editor):.0f} MB; {idle} clock ticks in 3 idle seconds"
        )


def measure_memory(edits):
    notes = Notes(500)
    with tempfile.TemporaryDirectory() as folder, start(folder) as editor:
        editor.check(NAME, notes.text())
        for done, edit in enumerate(notes.edits(edits), 1):
            timed_edit(editor, *edit)
            if done % max(edits // 8, 1) == 0:
                print(f"after {done:>5} edits: {megabytes(editor):.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edits", type=int, default=40, help="edits timed in each document")
    parser.add_argument("--long-edits", type=int, default=2000, help="edits in the memory run")
    options = parser.parse_args()
    for length in (500, 5000) if options.edits > 1 else ():
        measure_latency(length, options.edits)
    measure_memory(options.long_edits)
