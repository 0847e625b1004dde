"""Check mutated pieces of real documents, and list each kind of crash or hang with the file that shows it.

    python benchmarks/fuzz.py FOLDER --keep DIR [--rounds N] [--seed S] [--read-only]

With `--read-only`, whole files are scanned, expanded and read, but nothing is evaluated, which is many times quicker.
"""

import argparse
import random
import re
import resource
import signal
import traceback
from pathlib import Path

from slipcheck import limits
from slipcheck.document.step import try_reading
from slipcheck.engine.passage import check_passage
from slipcheck.engine.plan import plan_check
from slipcheck.engine.run import build_report
from slipcheck.parse.links import read_formula
from slipcheck.read.readings import Lexicon
from slipcheck.report.json_report import render_json
from slipcheck.sources.formats import FORMATS
from slipcheck.sources.project import Files

NOWHERE = Path("/slipcheck-fuzz")
TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\s+|.", re.DOTALL)
SIGNS = r"""{ } [ ] ( ) $ $$ \[ \] \\ & _ ^ ' | = , # #1 % ` ``` ::: \ " 0 \infty \partial \left \right \frac"""
COMMANDS = r"\sum \def \let \edef \newcommand \begin \end \begin{align} \iffalse \else \fi \input \csname \expandafter"
INSERTS = f"{SIGNS} {COMMANDS}".split()
SECONDS, MOST_LINES, PIECE_LINES = 30, 400, 12


class HangError(BaseException):
    """The product must not catch it."""


def mutated(text, rng, changes):
    tokens = TOKEN.findall(text) or [" "]
    for _ in range(changes):
        at, other = rng.randrange(len(tokens)), rng.randrange(len(tokens))
        end = at + rng.choice((0, 1, 1, 1, 5))
        copied = tokens[other : other + rng.choice((1, 1, 8))]
        tokens[at:end] = rng.choice(([" "], [rng.choice(INSERTS)], copied, copied, tokens[at:end] * 40))
    return "".join(tokens)


def exercise(text, suffix, read_only=False):
    path = NOWHERE / f"fuzzed{suffix}"
    plan = plan_check([path], Files({path: text}))
    if not read_only:
        render_json(build_report(plan, [(own, check_passage(own.placed.passage, own.options)) for own in plan.tasks]))
    for item in {own for task in plan.tasks for own in task.placed.passage.items if own.is_formula}:
        for link in read_formula(item).links:
            try_reading((link.left, link.right), Lexicon())


def piece_of(path, rng, size):
    """A notebook is no use in part. Another file is cut near an equation."""
    lines = path.read_text("utf-8", "replace").splitlines(keepends=True)
    at = rng.choice([at for at, line in enumerate(lines) if "=" in line] or [0])
    return "".join(lines if path.suffix == ".ipynb" else lines[max(at - size, 0) : at + size])


def _hang(*_):
    raise HangError


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--read-only", action="store_true")
    options = parser.parse_args()
    rng, kinds = random.Random(options.seed), set()
    files = [sorted(options.folder.rglob(f"*{suffix}")) for own in FORMATS.values() for suffix in own.suffixes]
    files = [own for own in files if own]
    if not files:
        parser.error(f"{options.folder} holds no documents")
    options.keep.mkdir(parents=True, exist_ok=True)
    resource.setrlimit(resource.RLIMIT_DATA, (limits.WORKER_BYTES, limits.WORKER_BYTES))
    signal.signal(signal.SIGPROF, _hang)
    for number in range(options.rounds):
        path = rng.choice(rng.choices(files, [len(own) ** 0.5 for own in files])[0])
        text = piece_of(path, rng, MOST_LINES // 2 if options.read_only else PIECE_LINES)
        text = mutated(text, rng, rng.randint(1, 2 + len(text) // 100))
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        try:
            exercise(text, path.suffix, options.read_only)
        except (Exception, HangError) as error:
            last = [own for own in traceback.extract_tb(error.__traceback__) if "slipcheck" in own.filename][-1]
            if (kind := f"{type(error).__name__} at {last.filename}:{last.lineno}") not in kinds:
                kinds.add(kind)
                (kept := options.keep / f"{options.seed}-{number}{path.suffix}").write_text(text, "utf-8")
                print(f"{kept}: {kind}: {error!s:.80}", flush=True)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{options.rounds} rounds, {len(kinds)} kinds of fault")


if __name__ == "__main__":
    main()
