"""How often `localize --upstream` names a slip that was planted before a result.

    python benchmarks/upstream.py generated [--papers N] [--seed S]
    python benchmarks/upstream.py documents FOLDER [--slips N] [--seed S]    # with a documents.txt

A generated paper interleaves several derivations over sections and files. One slip is planted in the derivation of its
last result and carried forward, and another in an unrelated derivation. In real documents, one sign or digit is
changed in a line that a result rests on, and is not carried forward.
"""

import argparse
import math
import random
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import sympy
from collect_failures import listed

from slipcheck.engine import cache
from slipcheck.engine.plan import plan_check
from slipcheck.engine.run import run_plan
from slipcheck.engine.workers import Pool
from slipcheck.report.graphs import claims_of, result_graphs
from slipcheck.services.localization.result import LocalizeError
from slipcheck.services.localization.upstream import localize_upstream
from slipcheck.sources.project import Files

X, A = sympy.symbols("x a")
LETTERS = "fghuw"
CITING = ("Substituting {}, we find", "From {} we get", "With {},", "Using {} gives", "Hence, by {},")
SILENT = ("Hence", "This gives", "It follows that", "Simplifying,")
SLIP = re.compile(r"(?<=[\w})\s])[-+](?=[\s\w\\])|(?<![\w_{.\\])[2-8](?![\d.])")


class Display(NamedTuple):
    thread: str
    text: str
    is_slip: bool = False


def _spoiled(value, rng):
    term = rng.choice(value.as_ordered_terms())
    coefficient, rest = term.as_coeff_Mul()
    return value + rng.choice([-2 * term, rest * sympy.sign(coefficient)])


def derivation(letter, length, slip, rng):
    """Pairs of displays: one defines the next function by the last, and one works it out."""
    value = X**3 + rng.randint(2, 5) * A * X + rng.randint(1, 4)
    yield Display(letter, _display("Let", f"{letter}_{{0}}(x) = {sympy.latex(value)}", f"{letter}0"))
    for number in range(1, length + 1):
        old, new = f"{letter}_{{{number - 1}}}", f"{letter}_{{{number}}}(x)"
        term = rng.randint(1, 4) * X ** rng.randint(1, 3) * A ** rng.randint(0, 1)
        written, value = rng.choice(
            [
                (f"{old}(x) + {sympy.latex(term)}", value + term),
                (f"{sympy.latex(term)} - {old}(x)", term - value),
                (f"{old}(-x) + {sympy.latex(term)}", value.subs(X, -X) + term),
                (rf"\frac{{d}}{{dx}} {old}(x) + x^3", value.diff(X) + X**3),
            ]
        )
        value = sympy.expand(_spoiled(sympy.expand(value), rng) if number == slip else value)
        cited, label = rf"\eqref{{eq:{letter}{number - 1}}}", f"{letter}{number}"
        if rng.random() < 0.5:
            yield Display(letter, _display("Define", f"{new} = {written}", f"d{label}"))
            words = rng.choice(CITING).format(rf"{cited} and \eqref{{eq:d{label}}}")
            yield Display(letter, _display(words, f"{new} = {sympy.latex(value)}", label), number == slip)
        else:
            words = rng.choice(CITING).format(cited) if rng.random() < 0.5 else rng.choice(SILENT)
            yield Display(letter, _display(words, f"{new} = {written} = {sympy.latex(value)}", label), number == slip)


def _display(words, formula, label):
    return f"{words}\n\\begin{{equation}}\n{formula} \\label{{eq:{label}}}\n\\end{{equation}}\n"


def write_paper(folder, rng):
    """The place of each display."""
    size, letters = rng.randint(40, 200), LETTERS[: rng.randint(2, 5)]
    length = max(round(size / len(letters) / 1.5), 2)
    slips = [rng.randint(1, length) if at < 2 else 0 for at in range(len(letters))]
    threads = [list(derivation(letter, length, slip, rng)) for letter, slip in zip(letters, slips, strict=True)]
    texts, places = [""], []
    while threads := [thread for thread in threads if thread]:
        if rng.random() < 0.05:
            texts += [""] * (rng.random() < 0.4)
            texts[-1] += "\\section{Further steps}\n"
        display = rng.choice(threads).pop(0)
        places.append((display, folder / f"part{len(texts)}.tex", texts[-1].count("\n") + 3))
        texts[-1] += display.text
    for number, text in enumerate(texts, 1):
        (folder / f"part{number}.tex").write_text("% !TeX root = main.tex\n" + text)
    inputs = "".join(f"\\input{{part{number + 1}}}\n" for number in range(len(texts)))
    (folder / "main.tex").write_text(f"\\documentclass{{article}}\n\\begin{{document}}\n{inputs}\\end{{document}}\n")
    return [(display, (path, line + 1)) for display, path, line in places]


def write_potentials(folder, size, lost):
    """No step can be checked. From `lost` on, no potential is even."""
    text = _display("We start from", "V_{1}(x) = x^2 + x^4", "v1")
    for number in range(2, size + 1):
        formula = f"V_{{{number}}}(x) = {number}x^2 + \\frac{{x^{4 if number < lost else 3}}}{{{number}}}"
        words = rf"Averaging \eqref{{eq:v{number - 1}}} over the fast motion, we obtain"
        text += _display(words + "\n% slipcheck: expect even in x" * (number == size), formula, f"v{number}")
    (folder / "main.tex").write_text(text)
    return [at for at, line in enumerate(text.splitlines(), 1) if "label" in line]


def search(worker, path, line, texts=None):
    return localize_upstream(plan_check([path], Files(texts or {}, path.parent)), worker, path, line, line)


def generated(worker, papers, rng):
    counts = Counter()
    for _ in range(papers):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            own = [(display, place) for display, place in write_paper(folder, rng) if display.thread == LETTERS[0]]
            result, planted = search(worker, *own[-1][1]), [place for display, place in own if display.is_slip]
            blamed = [(entry.path, entry.line) for entry in (*result.faulty, *result.suspected)]
            counts["pinned to the exact line"] += blamed == planted
            counts["blamed outside the slice"] += not {*blamed} <= {place for _, place in own}
            lost = rng.randint(2, size := rng.randint(12, 200))
            lines = write_potentials(folder, size, lost)
            result = search(worker, folder / "main.tex", lines[-1])
            is_found = result.upstream.lost_at and result.upstream.lost_at.line == lines[lost - 1]
            counts["lost property found"] += bool(is_found)
            counts["within log2(n) + 2 evaluations"] += result.queries <= math.log2(size) + 2
    return counts


def documents(worker, folder, slips, rng):
    """Results that rest on at least 4 lines, none of them flagged."""
    plan = plan_check(listed(folder), Files({}))
    report = run_plan(plan, folder=cache.default_folder())
    claims, counts = claims_of(report), Counter()
    graphs = [own for own in result_graphs(claims).items() if all(claims[key].verdict != "refuted" for key in own[1])]
    while counts["slips"] < slips:
        result, graph = rng.choice(graphs)
        key = rng.choice([own for own in graph if own[:2] != result[:2]])
        source, span = plan.sources[key.path], claims[key].range
        start, end = (source.offset(own.line, own.column) for own in (span.start, span.end))
        if key.path.suffix == ".ipynb" or not (sites := list(SLIP.finditer(source.text, start, end))):
            continue
        site = rng.choice(sites)
        new = {"+": "-", "-": "+"}.get(site[0]) or str(int(site[0]) + 1)
        try:
            found = search(
                worker, *result[:2], {key.path: source.text[: site.start()] + new + source.text[site.end() :]}
            )
        except LocalizeError:
            continue
        named, first = ([(own.path, own.line) for own in group] for group in (found.faulty, found.undecided[:3]))
        counts["slips"] += 1
        counts["named"] += key[:2] in named
        counts["named, or among the first three"] += key[:2] in named + first
        counts["expected among three drawn at random"] += min(3 / len({own[:2] for own in graph}), 1)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", choices=("generated", "documents"))
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--papers", type=int, default=40)
    parser.add_argument("--slips", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.source == "documents" and options.folder is None:
        parser.error("`documents` needs a folder")
    rng = random.Random(options.seed)
    with Pool(1) as pool, pool.borrow() as worker:
        if options.source == "generated":
            counts = generated(worker, options.papers, rng)
        else:
            counts = documents(worker, options.folder.resolve(), options.slips, rng)
    for name, count in counts.items():
        print(f"{name}: {count:g}")


if __name__ == "__main__":
    main()
