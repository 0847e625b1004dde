"""A budget for SymPy that counts function calls, so that a verdict does not depend on the speed of the machine."""

import sys
import warnings
from collections.abc import Callable
from functools import cache
from types import FrameType
from typing import TypeVar

import sympy
from sympy.core.cache import clear_cache
from sympy.core.random import seed

Result = TypeVar("Result")
CALLS = 1_200_000


class _Exhausted(BaseException):
    """Not an Exception, because SymPy catches those and tries something else."""


@cache
def _warm_up() -> None:
    """SymPy fills tables and imports modules on first use. That must not be charged to a claim, or be cut short."""
    variable = sympy.Symbol("x", positive=True)
    sympy.simplify(sympy.integrate(sympy.exp(-variable), (variable, 0, sympy.oo), meijerg=True) + sympy.sin(variable))


def within_budget(work: Callable[[], Result], calls: int = CALLS) -> Result | None:
    """None if the work takes more calls than this, or if SymPy gives up, which it does with errors of every type."""
    left = calls

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal left
        left -= 1
        # An error in a generator that is being closed would be swallowed, and would switch the counting off.
        if left < 0 and frame.f_lasti <= 0:
            raise _Exhausted

    _warm_up()
    # What SymPy remembers from other claims would make this one cheaper.
    clear_cache()
    seed(0)
    before = sys.gettrace()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        sys.settrace(count)
        try:
            return work()
        except (_Exhausted, Exception):
            return None
        finally:
            sys.settrace(before)
