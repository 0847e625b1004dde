"""Localization on 64-step LaTeX chains with planted slips, beside judging every step.

Run `python benchmarks/pooling_chains.py [--chains N]`. The search is not told how many steps are faulty.
"""

import argparse
import random
import time
from pathlib import Path
from statistics import mean

from slipcheck.engine.plan import plan_check
from slipcheck.engine.run import check_task
from slipcheck.engine.workers import Worker
from slipcheck.services.localization.localize import localize
from slipcheck.sources.project import Files

STEPS = 64
FIRST_STEP_LINE = 3
CHAINS_FOR_A_WORKER = 25
PATH = Path("chain.tex").resolve()
# Each row holds equal forms of one term. A step rewrites one term into another of its forms.
FORMS = (
    ("(x+y)^2", "x^2+2xy+y^2", "x(x+y)+y(x+y)", "(x-y)^2+4xy"),
    (r"\sin 2x", r"2\sin x\cos x", r"\frac{2\tan x}{1+\tan^2 x}"),
    (r"\frac{1}{x}+\frac{1}{y}", r"\frac{x+y}{xy}", r"\frac{x^2+xy}{x^2y}"),
    (r"\frac{d}{dx}(x^3y)", "3x^2y", r"y\frac{d}{dx}(x^3)"),
)
# Each kind of slip: its name, how many steps are made faulty, and how the last of them undoes the first.
KINDS = (
    ("none", 0, ""),
    ("1 fault", 1, ""),
    ("2 faults", 2, ""),
    ("3 faults", 3, ""),
    ("2 that cancel", 2, "later"),
    ("3, of which 2 cancel", 3, "later"),
    ("one wrong middle line", 1, "at once"),
    ("16 faults", 16, ""),
)


def plant(chance, faults, undone):
    """The steps to blame, and for each changed step which slip it makes (1) or undoes (-1)."""
    while True:
        faulty = sorted(chance.sample(range(STEPS - (undone == "at once")), faults))
        # A slip that the very next step undoes is one wrong line, which is a kind of its own.
        if undone != "later" or faulty[-1] > faulty[0] + 1:
            break
    changes = {step: (slip, 1) for slip, step in enumerate(faulty)}
    if undone:
        changes[faulty[-1] + (undone == "at once")] = (0, -1)
    return faulty, changes


def make_chain(chance, faults, undone=""):
    """The document, and the lines of its faulty steps. A slip changes one coefficient, which later lines keep."""
    faulty, changes = plant(chance, faults, undone)
    forms, coefficients = [0] * len(FORMS), [chance.randrange(2, 9) for _ in FORMS]
    targets = chance.sample(range(len(FORMS)), len(FORMS))

    def line():
        terms = zip(coefficients, FORMS, forms, strict=True)
        return " + ".join(rf"{coefficient}\left[{row[form]}\right]" for coefficient, row, form in terms)

    lines = [f"S &= {line()}"]
    for step in range(STEPS):
        term = chance.randrange(len(FORMS))
        forms[term] = (forms[term] + chance.randrange(1, len(FORMS[term]))) % len(FORMS[term])
        slip, change = changes.get(step, (0, 0))
        coefficients[targets[slip % len(targets)]] += change
        lines.append(f"  &= {line()}")
    text = "\\begin{align}\n" + " \\\\\n".join(lines) + "\n\\end{align}\n"
    return text, [FIRST_STEP_LINE + step for step in faulty]


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), 1000 * (time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chains", type=int, default=200, help="for each kind of slip (default: 200)")
    parser.add_argument("--no-baseline", action="store_true", help="skip judging every step")
    options = parser.parse_args()
    # Two workers, so that neither way of checking profits from what the other has read or judged.
    pooled, plain = Worker(), Worker()
    print("| Slips | Exactly right | Queries | Lines evaluated | ms | Every step: queries, lines, ms |")
    print("|---|---|---|---|---|---|")
    try:
        for name, faults, undone in KINDS:
            rows = []
            for trial in range(options.chains):
                # A worker remembers every chain, and would reach its limit on memory.
                if trial % CHAINS_FOR_A_WORKER == 0:
                    pooled.stop()
                    plain.stop()
                text, expected = make_chain(random.Random(f"{name} {trial}"), faults, undone)
                plan = plan_check([PATH], Files({PATH: text}))
                result, pooled_time = timed(localize, plan, pooled, PATH, 2, 2)
                plain_time = 0 if options.no_baseline else timed(check_task, plain, plan.tasks[0])[1]
                right = [entry.line for entry in result.faulty] == expected and not result.undecided
                rows.append((right, result.queries, result.lines_evaluated, pooled_time, plain_time))
            right, queries, lines, pooled_time, plain_time = map(mean, zip(*rows, strict=True))
            every = f"{STEPS}, {2 * STEPS}, " + ("not run" if options.no_baseline else f"{plain_time:.0f}")
            found = f"{round(right * len(rows))} of {len(rows)}"
            print(f"| {name} | {found} | {queries:.1f} | {lines:.0f} | {pooled_time:.0f} | {every} |", flush=True)
    finally:
        pooled.stop()
        plain.stop()


if __name__ == "__main__":
    main()
