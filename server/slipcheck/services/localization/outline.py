"""What the parent process knows of a derivation: where its steps are, and how each may be asked about."""

from typing import NamedTuple

from slipcheck.findings import Span


class Selection(NamedTuple):
    """The items of a passage that some lines touch. Between two formulas, `first` comes after `last`."""

    first: int
    last: int
    own: frozenset[int]  # the items that are in the same file


class StepOutline(NamedTuple):
    sign: Span
    span: Span  # the sign and the line that it leads to
    before: Span  # the line that it starts from
    text: str  # for an outside verifier
    context: tuple[str, ...]  # likewise
    is_consequence: bool  # an equation that follows from the one before, not a link of a chain
    joins: bool  # it starts from the line that the step before leads to, and both keep equality
    poolable: bool
    readable: tuple[bool, bool]  # the line before, and its own
    refusal: str = ""  # why it cannot be evaluated at all


class Outline(NamedTuple):
    steps: tuple[StepOutline, ...]
    sealed: bytes  # the steps themselves, which only a worker opens
