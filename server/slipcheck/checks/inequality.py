"""The value check for `<`, `\\le`, `\\ne` and their kin. Sampling can refute one; verifying it takes an argument."""

from slipcheck.checks.step import Judgement, Step, given, inconclusive
from slipcheck.syntax import vocabulary as words


def check(step: Step) -> Judgement | None:
    if step.link.sign not in words.ORDERS | {r"\ne"}:
        return None
    if step.is_later and all(side.size > 1 for side in step.sides):
        return inconclusive("inequalities are not decided")
    return given("a condition")
