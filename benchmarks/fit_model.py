"""Fit the points of `decide/weights.toml`, and print how the model does on repositories that it has not seen.

    python benchmarks/fit_model.py [--write]

It reads the tables in `benchmarks/failures/`. A failure in a real document that has no label counts as no slip.
"""

import argparse
import math
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from slipcheck.decide.model import BASE, OTHER_DOUBT, SCALE, THRESHOLD, WEIGHTS_FILE, combinations_in
from slipcheck.results import SUSPECT

FAILURES = Path(__file__).with_name("failures")
# How much one row of each source counts. Planted slips are many, and all of one kind.
SOURCE_WEIGHTS = {"documents": 1.0, "errata": 1.0, "cases": 1.0, "planted": 0.1, "exponents": 0.1}
# These sources hold far more slips than a document does, so each has a base of its own, which the product does not use.
# Changed exponents have none. They are all slips, so such a base would explain them all, and they would teach nothing.
OWN_BASES = ("errata", "planted", "cases")
# The part of PRIOR for the signs of the dimension check.
DIMENSION_PRIOR = {
    "stated-dimensions": 26,
    "uneven-derivative": 25,
    "power-mends": 18,
    "constant-kept": 15,
    "named-quantities": 15,
    "mended-form-recurs": 15,
    "many-scale-alike": 14,
    "needs-no-meanings": 12,
    "none-misfits": 12,
    "slip-within-a-sum": 10,
    "factor-mends": 9,
    "contradicts-a-neighbour": 9,
    "square-mends": 8,
    "mended-to-a-law": 7,
    "universal-letters": 7,
    "confirmed-letters": 6,
    "many-quantities": 5,
    "others-fit": 5,
    "power-mends-a-sum": 5,
    "unopposed-letters": -3,
    "unopposed-inference": -5,
    "defined-anew": -6,
    "rare-meaning": -6,
    "unit-not-si": -6,
    "same-mismatch": -6,
    "one-side-unread": -6,
    "may-be-a-number": -7,
    "supported-letters": -7,
    "distant-support": -7,
    "only-compared": -8,
    "factor-missing": -8,
    "lone-twin": -8,
    "unopposed-nearby": -8,
    "inferred-number": -8,
    "number-for-quantity": -12,
    "numerical-law": -12,
    "mended-by-a-convention": -12,
    "one-symbol": -12,
    "habitual-mismatch": -12,
    "constants-of-one": -12,
    "inferred-from-usage": -14,
    "few-quantities": -15,
    "others-misfit": -15,
    "usual-letters": -15,
    "shared-mismatch": -15,
    "never-fits": -15,
    "scales-differently": -16,
    "inferred-dimension": -17,
    "recurring-mismatch": -18,
    "meanings-fail": -20,
    "disputed-letter": -20,
    "in-a-logarithm": -20,
    "nothing-mends": -20,
    "other-meaning": -20,
    "measured-figure": -22,
    "defines-a-ratio": -24,
    "lone-variable": -25,
    "repeated-mismatch": -25,
    "dummy-variable": -30,
    "fitted-power": -30,
    "dropped-constant": -32,
    "hidden-unit": -35,
    "set-to-one": -35,
    "several-variables": -35,
    "only-coordinates": -36,
    "scaled-variables": -40,
    "value-holds": -45,
    "correspondence": -50,
    "unit-left-out": -50,
}
# The points that each feature has before any data. A feature keeps the sign that it has here, unless that is 0.
# Every feature that is not listed is a doubt.
PRIOR = {
    **DIMENSION_PRIOR,
    **dict.fromkeys(("telling-repair", "plain", "distributes"), 20),
    **dict.fromkeys(("near-miss", "reworked", "bridged", "one-index-off"), 10),
    **dict.fromkeys(("other-repair", "link-before-holds", "link-after-holds", "sound-surroundings"), 3),
    **dict.fromkeys(("same-symbols", "mostly-copied", "numbers-only", "later-link"), 3),
    **dict.fromkeys(("convention-stated", "repair-without-facts"), 3),
    **dict.fromkeys(("subscripts-only", "other-formula", "conditional"), -3),
    **dict.fromkeys(("running-text", "in-float", "recurs", "failing-surroundings", "neighbour-fails"), -3),
    **dict.fromkeys(("short", "ambiguous", "arrays", "unknown-functions", "rests-on-facts", "equals-zero"), -3),
    **dict.fromkeys(("no-repair", "underived", "several-facts", "unused-facts", "named-anew"), -3),
    **dict.fromkeys(("calculus", "gives-a-reason", "mended-to-a-copy", "mended-on-the-left"), 0),
    **dict.fromkeys(("role-premise", "worked-exercise"), -20),
    **dict.fromkeys(("stray-symbol", "check-mostly-holds"), 5),
    **dict.fromkeys(("several-values", "rests-on-a-failure", "check-fails-again", "new-value"), -5),
    **dict.fromkeys(("distant-fact", "stale-value", "unknown-symbol", "found-by-search", "wrapped"), -5),
    **dict.fromkeys(("long", "written-out", "inequality", "no-value", BASE), 0),
    **{f"wrong-{kind}": 0 for kind in ("sign", "number", "symbol", "term")},
    **{f"role-{role}": 3 for role in ("rewriting", "computation", "consequence", "identity")},
    "role-statement": -10,
    **dict.fromkeys(("outvoted", "quotes-it", "idle-index", "stands-once", "takes-the-index"), 10),
    **dict.fromkeys(("sealed", "other-scope", "known-letter", "in-a-subscript", "several-versions"), -8),
    **dict.fromkeys(("special-case", "reindexed", "sibling-line", "failed-before"), -15),
    **dict.fromkeys(("other-root", "erasing-repair", "skips-the-line-before", "rests-on-a-misfit"), -20),
    **dict.fromkeys(("introduced", "other-letter", "named-nearby", "relied-on"), -20),
    "rule-contradicted-premise": -28,
    "several-witnesses": 20,
    "copied-part": 5,
    **dict.fromkeys(("maybe-approximate", "maybe-carried"), -50),
    "miscollected": 20,
    **dict.fromkeys(("changes-variable", "beside-the-index", "two-formulas"), -25),
    "arrow-from-words": -25,
    **{f"rule-{rule}": 25 for rule in ("broken-pattern", "vanishing-part")},
    **{f"rule-{rule}": 0 for rule in ("changed-restatement", "stray-index")},
    **{f"rule-{rule}": 10 for rule in ("escaped-variable", "stray-variable")},
    **{f"rule-{rule}": 0 for rule in ("false-consequence", "false-inequality", "not-a-solution")},
    **{f"rule-{rule}": 0 for rule in ("shape-mismatch", "dimension-mismatch", "unbalanced-index")},
}
DOUBT_PRIOR, SPREAD = -40, 8
BINS = (0, 0.05, SUSPECT, 0.5, THRESHOLD, 0.9, 1)
Vector = NDArray[np.float64]


class Row(NamedTuple):
    table: str
    repository: str
    place: str
    is_real: bool
    features: tuple[str, ...]


def read_table(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (FAILURES / name).read_text("utf-8").splitlines() if line[0] != "#"]


def read_rows() -> list[Row]:
    labels = {place: label for place, label, _ in read_table("labels.tsv")}
    # Errata name a repository, and documents its folder. Both must be left out together.
    repositories = {row[0]: row[1] for row in read_table("repositories.tsv")}
    return [
        Row(
            path.stem,
            repositories.get(repository, repository),
            place,
            (labels.get(place) if label == "?" else label) == "real",
            (BASE, *features.split(), *combinations_in({*features.split()})),
        )
        for source in SOURCE_WEIGHTS
        for path in sorted(FAILURES.glob(f"{source}*.tsv"))
        for repository, place, label, features in read_table(path.name)
    ]


def fit(matrix: Vector, real: Vector, weights: Vector, prior: Vector) -> Vector:
    """The likeliest whole points, given a normal prior around `prior`."""

    def loss(points: Vector) -> tuple[float, Vector]:
        odds, away = matrix @ points / SCALE, (points - prior) / SPREAD
        misfit = -weights @ log_expit(np.where(real, odds, -odds))
        return misfit + away @ away / 2, matrix.T @ (weights * (expit(odds) - real)) / SCALE + away / SPREAD

    bounds = [(0 if own > 0 else None, 0 if own < 0 else None) for own in prior]
    return np.round(minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x)


def fit_and_validate(rows: list[Row], validate: bool = True) -> tuple[dict[str, int], Vector]:
    """The points from all rows, and each row's probability under a model that has not seen its repository."""
    names = sorted({name for row in rows for name in row.features} | PRIOR.keys())
    matrix = np.array([[name in row.features for name in names] for row in rows], dtype=float)
    real, groups = np.array([row.is_real for row in rows], dtype=float), np.array([row.repository for row in rows])
    sources = [row.table.partition("-")[0] for row in rows]
    weights = np.array([SOURCE_WEIGHTS[source] for source in sources])
    # A larger entry has the effect of a wider prior.
    extended = np.hstack([matrix, [[3.0 * (source == own) for own in OWN_BASES] for source in sources]])
    prior = np.array([*(PRIOR.get(name, DOUBT_PRIOR) for name in names), *[0] * len(OWN_BASES)], dtype=float)

    def fitted(kept: NDArray[np.bool_]) -> Vector:
        return fit(extended[kept], real[kept], weights[kept], prior)[: len(names)]

    unseen = np.zeros(len(rows))
    for group in set(groups) if validate else ():
        unseen[groups == group] = expit(matrix[groups == group] @ fitted(groups != group) / SCALE)
    points = dict(zip(names, map(int, fitted(groups != "")), strict=True))
    return points | {OTHER_DOUBT: DOUBT_PRIOR}, unseen


def print_validation(rows: list[Row], chances: Vector) -> None:
    print("table               slips  flagged  of them real  suspects  of them real  log loss")
    for table in Counter(row.table for row in rows):
        own = [(row.is_real, chance) for row, chance in zip(rows, chances, strict=True) if row.table == table]
        flags = [real for real, chance in own if chance > THRESHOLD]
        suspects = [real for real, chance in own if SUSPECT <= chance <= THRESHOLD]
        loss = -sum(math.log(chance if real else 1 - chance) for real, chance in own) / len(own)
        counts = f"{sum(real for real, _ in own):5}  {len(flags):7}  {sum(flags):12}  {len(suspects):8}"
        print(f"{table:18}  {counts}  {sum(suspects):12}  {loss:8.3f}")
    print("\nconfidence    failures in documents  mean confidence  share real")
    documents = [(row.is_real, own) for row, own in zip(rows, chances, strict=True) if row.table.startswith("doc")]
    for low, high in pairwise(BINS):
        if inside := [pair for pair in documents if low < pair[1] <= high]:
            share, mean = np.mean(inside, axis=0)
            print(f"{low:.2f} to {high:.2f}  {len(inside):21}  {mean:15.2f}  {share:10.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true", help="replace the weights of the product")
    options, rows = parser.parse_args(), read_rows()
    points, chances = fit_and_validate(rows)
    print_validation(rows, chances)
    if options.write:
        header = f"# Written by benchmarks/fit_model.py. {SCALE} points multiply the odds of a real slip by e.\n"
        lines = (f"{name} = {points[name]}\n" for name in sorted(points, key=lambda name: (-points[name], name)))
        WEIGHTS_FILE.write_text(header + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
