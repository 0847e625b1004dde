"""The language server over many edits: its memory, a hover, and the processor when idle. latency.py times the edits.

    python benchmarks/editing.py [--edits 2000] [--project FOLDER]

Every edit is new to the server, and the cache on disk is empty. Memory and idle time are read from /proc, on Linux.
With `--project`, every LaTeX file in the folder is opened, and the edits go into the longest. No file is changed.
"""

import argparse
import random
import re
import statistics
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from editors.lsp_client import Client, descendants, processor_ticks
from slipcheck.sources.reading import read_text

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
EDITS_IN_ONE_PLACE, EDITS_FOR_A_HOVER, ROUNDS = 20, 10, 4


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
        """In each text, a derivation is replaced by a wrong one, and then by a right one."""
        for step in range(count):
            if step % 2 == 0:
                place = self.random.randrange(len(self.blocks))
            self.blocks[place] = self.block(wrong=step % 2 == 0)
            yield self.text()


def insertions(text, count):
    """An author moves through a real file, and keeps rewriting a new derivation at the end of a section."""
    notes = Notes(0)
    places = [found.start() for found in re.finditer(r"^\\(?:sub)?section\b", text, re.MULTILINE)][1:] or [len(text)]
    for step in range(count):
        if step % EDITS_IN_ONE_PLACE == 0:
            at = notes.random.choice(places)
        yield text[:at] + notes.block(wrong=step % 2 == 0) + text[at:]


def timed_edit(editor, name, text):
    """Until the file is checked in full."""
    editor.messages.clear()
    started = time.perf_counter()
    editor.check(name, text)
    return 1000 * (time.perf_counter() - started)


def timed_hover(editor):
    started = time.perf_counter()
    assert "verified" in editor.hover(NAME, "(x + ")
    return 1000 * (time.perf_counter() - started)


def spread(times):
    return f"median {statistics.median(times):.0f} ms, 90th percentile {statistics.quantiles(times, n=10)[-1]:.0f} ms"


def family(editor):
    return [editor.process.pid, *descendants(editor.process.pid)]


def megabytes(editor):
    """Resident memory of the server and its workers. Pages that they share are counted for each."""
    kilobytes = 0
    for process in family(editor):
        with suppress(OSError):
            kilobytes += sum(map(int, re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())))
    return kilobytes * 1024 / 10**6


@contextmanager
def watching_memory(editor):
    """A list that gains a sample every 50 ms, so that the peak while a worker is being replaced is seen too."""
    samples, done = [megabytes(editor)], threading.Event()

    def watch():
        while not done.wait(0.05):
            samples.append(megabytes(editor))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


@contextmanager
def started_in(project=None):
    with tempfile.TemporaryDirectory() as scratch:
        environment = {"SLIPCHECK_CACHE_DIR": str(Path(scratch, "cache"))}
        with Client(project or scratch, environment=environment) as editor:
            yield editor


def measure_rest(editor):
    while "hover again" in editor.hover(NAME, "(x + "):
        pass
    hover = statistics.median(timed_hover(editor) for _ in range(11))
    before = processor_ticks(family(editor))
    time.sleep(3)
    print(f"repeated hover {hover:.0f} ms; {processor_ticks(family(editor)) - before} clock ticks in 3 idle seconds")


def measure_memory(editor, files, edited, texts, edits):
    with watching_memory(editor) as samples:
        for name, text in files.items():
            editor.open(name, text)
        for name in files:
            editor.settled(name)
    lines = sum(text.count("\n") for text in files.values())
    print(f"{lines} lines open: at most {max(samples):.0f} MB during the first check", flush=True)
    for number in range(ROUNDS):
        first, last, times = edits * number // ROUNDS + 1, edits * (number + 1) // ROUNDS, []
        with watching_memory(editor) as samples:
            for done, text in zip(range(first, last + 1), texts, strict=False):
                times.append(timed_edit(editor, edited, text))
                if done % EDITS_FOR_A_HOVER == 0:
                    editor.hover(edited, "(x + ")
        memory = f"mean {statistics.mean(samples):.0f} MB, at most {max(samples):.0f} MB"
        print(f"edits {first} to {last}: {memory}; edit to full check, {spread(times)}", flush=True)


def measure_notes(edits):
    notes = Notes(500)
    with started_in() as editor:
        measure_memory(editor, {NAME: notes.text()}, NAME, notes.edits(edits), edits)
        measure_rest(editor)


def measure_project(folder, edits):
    files = {str(path.relative_to(folder)): read_text(path) for path in sorted(folder.rglob("*.tex"))}
    longest = max(files, key=lambda name: len(files[name]))
    with started_in(folder) as editor:
        measure_memory(editor, files, longest, insertions(files[longest], edits), edits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edits", type=int, default=2000)
    parser.add_argument("--project", type=Path, metavar="FOLDER", help="make the memory run in a real project")
    options = parser.parse_args()
    if options.project:
        measure_project(options.project, options.edits)
    else:
        measure_notes(options.edits)
