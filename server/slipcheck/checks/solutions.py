"""Not decided here yet."""

from slipcheck.checks.step import Judgement, Step


def check(step: Step) -> Judgement | None:
    return None
