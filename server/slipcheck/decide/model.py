"""The probability that a failure is a real slip: a logistic model with whole points for named features."""

import math
import tomllib
from collections.abc import Iterable, Set
from pathlib import Path

from slipcheck.evidence import Evidence, Remark, remark

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")
POINTS: dict[str, int] = tomllib.loads(WEIGHTS_FILE.read_text("utf-8"))
# So many points multiply the odds by e.
SCALE = 10
# A false alarm costs more than a missed slip. On new documents, few failures that score from 0.7 to 0.8 are slips.
THRESHOLD = 0.8
# A doubt that has not been fitted yet counts as OTHER_DOUBT.
BASE, OTHER_DOUBT = "base", "other-doubt"
# Signs that say more together than apart: those that must be present, and those that must not.
COMBINATIONS = {
    "new-value": ({"stale-fact", "wrong-number"}, {"distant-fact"}),
    "may-vanish": ({"wrapped"}, {"wrong-sign", "wrong-number"}),
    "meanings-fail": ({"others-misfit", "disputed-letter"}, set()),
    "numerical-law": ({"few-quantities", "nothing-mends"}, set()),
    "mended-by-a-convention": ({"dropped-constant", "power-mends"}, {"constant-kept"}),
    "several-indices-off": ({"rule-unbalanced-index"}, {"one-index-off"}),
}


def combinations_in(names: Set[str]) -> list[str]:
    return [name for name, (present, absent) in COMBINATIONS.items() if present <= names and absent.isdisjoint(names)]


def features_of(evidence: Evidence) -> tuple[Remark, ...]:
    """The signs, and the rule that is broken unless it is the usual one; weightiest first."""
    rule = [remark(f"rule-{evidence.rule}")] * (evidence.rule != "false-step")
    by_name = {own.name: own for own in (*evidence.signs, *rule)}
    by_name |= {name: remark(name) for name in combinations_in(by_name.keys())}
    return tuple(sorted(by_name.values(), key=lambda own: -abs(points_of(own))))


def points_of(feature: Remark) -> int:
    return POINTS.get(feature.name, POINTS[OTHER_DOUBT])


def probability(features: Iterable[Remark]) -> float:
    return round(1 / (1 + math.exp(-(POINTS[BASE] + sum(map(points_of, features))) / SCALE)), 3)
