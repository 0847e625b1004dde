"""Find text on which the time grows faster than its length.

    python benchmarks/backtracking.py [--patterns] [--only TEXT]

Each regular expression of the package is tried on long runs that are made from its own repeated parts. `--patterns`
lists the slow ones and stops. Many of those only ever see a short or tidied text, so their runs, and some common ones,
are then put into documents of each format. What is listed then is a line of the package that a document can stall.
"""

import argparse
import ast
import importlib
import pkgutil
import re
import signal
import sys
import time
import traceback
from functools import partial
from itertools import islice
from pathlib import Path
from re import _constants as codes
from re import _parser
from typing import NamedTuple

import slipcheck

PACKAGE = Path(slipcheck.__file__).parent
NOWHERE = Path("/slipcheck-backtracking")
# Eight times the length may cost twenty times as much, and no trial more than PATIENCE seconds.
LONGER, MOST_GROWTH, PATIENCE = 8, 20, 3
# The shorter length, and the seconds below which the time for the longer is only noise.
FOR_A_PATTERN, FOR_A_DOCUMENT = (1_000, 0.012), (3_000, 0.15)
ANCHORED, SEARCHING = {"match", "fullmatch"}, {"search", "finditer", "findall", "sub", "subn", "split"}
REPEATS = (codes.MAX_REPEAT, codes.MIN_REPEAT, codes.POSSESSIVE_REPEAT)
LETTERS, MOST_SAMPLES, MOST_RUNS = "a 1\n\\{(.", 3, 4
COMMON = [*" \t\n\\1a{[(<$`*_%-.,&", "\r\n", "\\a", "\\a ", "\\a{", "a ", "1.", "$a", "\\[", "\\(", "\\def\\a{", "\n%"]
SETTINGS = {
    "prose": (".tex", "Let $x = 1$. {}\n$x + x = 2x$"),
    "formula": (".tex", "Let $x = {}$."),
    "directive": (".tex", "% slipcheck: {}\n$x + x = 2x$"),
    "Markdown": (".md", "{}"),
    "reStructuredText": (".rst", "{}"),
    "Sweave": (".Rnw", "{}"),
}
READERS = {
    "markdown": "Markdown",
    "rst": "reStructuredText",
    "sweave": "Sweave",
    **dict.fromkeys(("directive", "expectations", "marks"), "directive"),
}


class Run(NamedTuple):
    start: str
    repeated: str

    def text(self, length):
        # The last character is there to spoil a match.
        return self.start + self.repeated * (length // len(self.repeated)) + "@"

    def __str__(self):
        return f"{self.start!r} + {self.repeated!r} * n"


class Use(NamedTuple):
    pattern: re.Pattern
    is_anchored: bool


class LateError(BaseException):
    """The product must not catch it."""


def place_of(frame):
    own = (entry for entry in reversed(traceback.extract_stack(frame)) if entry.filename.startswith(str(PACKAGE)))
    return next((f"{Path(entry.filename).relative_to(PACKAGE)}:{entry.lineno}" for entry in own), "")


def compiled_on_import():
    """Each pattern that a module compiles, with its place; also those for the cues, which are compiled late."""
    found, compile_pattern = {}, re.compile

    def recording(*arguments, **options):
        pattern = compile_pattern(*arguments, **options)
        if sys._getframe(1).f_code.co_filename.startswith(str(PACKAGE)):
            found.setdefault(pattern, place_of(sys._getframe(1)))
        return pattern

    re.compile = recording
    for module in pkgutil.walk_packages(slipcheck.__path__, "slipcheck."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    cues = sys.modules["slipcheck.prose.cues"]
    for table in cues.FRAMES:
        cues._patterns(table, cues.ANY_LANGUAGE)
    re.compile = compile_pattern
    return found


def all_uses():
    """The uses with their places, and the places of patterns that are put together from a function's arguments."""
    compiled, uses, unseen = compiled_on_import(), {}, []
    for name, module in [own for own in sys.modules.items() if own[0].startswith("slipcheck.")]:
        path = Path(module.__file__)
        for call in ast.walk(ast.parse(path.read_text("utf-8"), name)):
            method = getattr(getattr(call, "func", None), "attr", "")
            if method not in ANCHORED | SEARCHING | {"compile"}:
                continue
            place = f"{path.relative_to(PACKAGE)}:{call.lineno}"
            is_inline = getattr(call.func.value, "id", "") == "re"
            try:
                subject = eval(ast.unparse(call.args[0] if is_inline else call.func.value), vars(module))
            except Exception:
                unseen += [place] * is_inline
                continue
            if method != "compile" and (is_inline or isinstance(subject, re.Pattern)):
                pattern = re.compile(subject)
                uses.setdefault(Use(pattern, method in ANCHORED), compiled.get(pattern, place))
    named = {use.pattern for use in uses}
    uses |= {Use(pattern, False): place for pattern, place in compiled.items() if pattern not in named}
    return uses, sorted(set(unseen) - set(compiled.values()))


def characters(code, value):
    """A few that one position accepts."""
    if code == codes.LITERAL:
        return [chr(value)]
    listed = value if code == codes.IN else ()
    members = [own[0] if kind == codes.RANGE else own for kind, own in listed if kind in (codes.LITERAL, codes.RANGE)]
    accepts = re._compiler.compile(_parser.SubPattern(_parser.State(), [(code, value)])).match
    return list(dict.fromkeys(filter(accepts, (*LETTERS, *map(chr, members)))))[:MOST_SAMPLES] or [""]


def samples(parts, runs, before=""):
    """A few short texts that a parsed pattern matches. `runs` gains some for each repeat on the way."""
    texts = [""]
    for code, value in parts:
        start = before + texts[0]
        if code in REPEATS:
            least, most, body = value
            bodies = samples(body, runs, start)
            if most > 100:
                runs += [Run(start, own) for own in bodies] + [Run("", start + own) for own in (bodies[0], "")]
            options = [bodies[0] * least, *(bodies if least <= 1 else ())]
        elif code == codes.BRANCH:
            options = [samples(branch, runs, start)[0] for branch in value[1]]
        elif code in (codes.SUBPATTERN, codes.ATOMIC_GROUP):
            options = samples(value[3] if code == codes.SUBPATTERN else value, runs, start)
        elif code in (codes.ASSERT, codes.ASSERT_NOT):
            samples(value[1], runs, start)
            continue
        elif code in (codes.LITERAL, codes.NOT_LITERAL, codes.IN, codes.ANY):
            options = characters(code, value)
        else:
            continue
        texts = [*(own + options[0] for own in texts), *(texts[0] + own for own in options[1:])]
        texts = list(dict.fromkeys(texts))[: 2 * MOST_SAMPLES]
    return texts


def give_up(number, frame):
    raise LateError(place_of(frame))


def seconds(work, text, most):
    started = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, most)
    try:
        work(text)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - started


def stall(work, run, length, floor):
    """Where the work was when it had taken too long, or None if it never had."""
    try:
        short = seconds(work, run.text(length), PATIENCE)
        seconds(work, run.text(LONGER * length), min(max(MOST_GROWTH * short, floor), PATIENCE))
    except LateError as late:
        return str(late)
    return None


def apply(use, text):
    text = text.encode() if isinstance(use.pattern.pattern, bytes) else text
    return use.pattern.fullmatch(text) if use.is_anchored else use.pattern.findall(text)


def slow_runs(use):
    runs = []
    samples(_parser.parse(use.pattern.pattern, use.pattern.flags), runs)
    tried = (run for run in dict.fromkeys(runs) if run.repeated)
    return (run for run in tried if stall(partial(apply, use), run, *FOR_A_PATTERN) is not None)


def check(suffix, frame, text):
    from slipcheck.engine.passage import check_passage
    from slipcheck.engine.plan import plan_check
    from slipcheck.sources.project import Files

    path = NOWHERE / f"run{suffix}"
    for task in plan_check([path], Files({path: frame.format(text)})).tasks:
        check_passage(task.placed.passage, task.options)


def settings_for(place):
    """A reader's patterns see only their own format."""
    return [name for word, name in READERS.items() if word in place] or ["prose", "formula"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--patterns", action="store_true", help="list the slow patterns, and try no documents")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the patterns whose place holds this")
    options = parser.parse_args()
    signal.signal(signal.SIGVTALRM, give_up)
    uses, unseen = all_uses()
    trials = {} if options.only else {(run, name): None for run in map(partial(Run, ""), COMMON) for name in SETTINGS}
    for use, place in uses.items():
        runs = list(islice(slow_runs(use), MOST_RUNS)) if options.only in place else []
        trials |= {(run, name): None for run in runs for name in settings_for(place)}
        if runs and options.patterns:
            print(place, *runs, sep="\t", flush=True)
    print(f"{len(uses)} patterns; not tried, since they are built from arguments: {', '.join(unseen)}")
    if options.patterns:
        return 0
    stalls = 0
    check(*SETTINGS["prose"], "")
    for run, name in trials:
        if (place := stall(partial(check, *SETTINGS[name]), run, *FOR_A_DOCUMENT)) is not None:
            print(place, name, run, sep="\t", flush=True)
            stalls += 1
    print(f"{stalls} of {len(trials)} documents stall")
    return int(stalls > 0)


if __name__ == "__main__":
    sys.exit(main())
