"""What the evaluator is given: sides in the core kinds, and the model to sample them in."""

from dataclasses import dataclass

from slipcheck.expr.facts import Fact
from slipcheck.expr.tree import Node
from slipcheck.numeric.sampling import Model
from slipcheck.numeric.solving import Unknown


@dataclass(frozen=True)
class Problem:
    sides: tuple[Node, ...]
    model: Model
    conditions: tuple[Node, ...] = ()
    unknown: Unknown | None = None  # an equation that is solved at each point
    used: tuple[Fact, ...] = ()
    constants: tuple[str, ...] = ()  # the symbols that were taken as constant under a derivative
    differentiated_by: str = ""  # if the sides are antiderivatives, and so compared by their derivatives
    guessed: bool = False  # the model rests on a guess, so a difference proves little
