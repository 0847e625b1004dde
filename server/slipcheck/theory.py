"""What a theory plugs into the core, and the list of those that are installed.

The core names no theory. It asks each in turn, so a new notation is a folder in `theories/` and a name in `INSTALLED`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from slipcheck.checks.trials import Trial
    from slipcheck.document.account import Account, Review
    from slipcheck.document.step import Sides, Step
    from slipcheck.evidence import Evidence, Remark
    from slipcheck.expr.facts import Fact, Facts
    from slipcheck.expr.symbols import Trait
    from slipcheck.expr.tree import Node
    from slipcheck.numeric.evaluate import Budget
    from slipcheck.parse.links import Formula, Link
    from slipcheck.parse.pieces import Piece
    from slipcheck.prose.sentences import Prose
    from slipcheck.read.readings import Cursor, Lexicon, Reader

# In the order in which they are asked. Each is a package whose `hooks.py` has a `THEORY`.
INSTALLED = (
    "slipcheck.theories.congruences",
    "slipcheck.theories.scaling",
    "slipcheck.theories.circuits",
    "slipcheck.theories.units",
    "slipcheck.theories.regions",
    "slipcheck.theories.transforms",
    "slipcheck.theories.special",
    "slipcheck.theories.row_operations",
    "slipcheck.theories.thermodynamics",
    "slipcheck.theories.curvature",
    "slipcheck.theories.dirac",
    "slipcheck.theories.curvilinear",
    "slipcheck.theories.blocks",
    "slipcheck.theories.tensors",
    "slipcheck.theories.operators",
    "slipcheck.theories.proportion",
    "slipcheck.theories.gradients",
    "slipcheck.theories.inner_products",
    "slipcheck.theories.probability",
    "slipcheck.theories.wrappers",
    "slipcheck.theories.recurrences",
    "slipcheck.theories.entries",
    "slipcheck.theories.approximations",
)


def _decline(*_: object) -> None:
    return None


class Theory(NamedTuple):
    """Every hook is optional, and returns None for what is not its notation."""

    # The factor that starts with a piece. The cursor stands after that piece.
    read_factor: Callable[[Reader, Piece, Cursor], Node | None] = _decline
    # The same for a piece that follows other factors of a product. It may take some of those out of the list.
    read_suffix: Callable[[Reader, Piece, Cursor, list[Node]], Node | None] = _decline
    # What a sign between two factors makes of those before it and those after. The cursor stands after the sign.
    read_infix: Callable[[Reader, Piece, Cursor, list[Node]], Node | None] = _decline
    # The traits that the words and formulas of a passage give to symbols, by the formula from which they hold.
    declare: Callable[[Prose, Mapping[int, Formula]], Mapping[int, list[Trait]] | None] = _decline
    # What the words and earlier formulas around a link say of it, beyond facts. It arrives in `Lexicon.gathered`.
    gather: Callable[[Account, int, Link], Hashable | None] = _decline
    # What a formula, or the words around it, sets up for later claims that may share no symbol with it, as a metric
    # does. Each entry replaces the one of its name in `Facts.scene`, and None ends it. To the reader, names are topics.
    set_scene: Callable[[Prose, int, Formula], Mapping[str, Fact | None] | None] = _decline
    # Whether a sign that only relates two things elsewhere, such as `\sim`, makes a claim here that it examines.
    makes_claim: Callable[[Link, Lexicon], bool | None] = _decline
    # The sides of a claim and of its facts, with the theory's notation replaced by the core's.
    write_out: Callable[[list[Node], Facts], list[Node] | None] = _decline
    # Evidence on a claim that comparing numbers cannot settle.
    examine: Callable[[Step], Evidence | None] = _decline
    # Why the sides of a trial may not be equal although they agree. The search for a derivation asks this too.
    doubt_agreement: Callable[[Step, Trial], Remark | None] = _decline
    # Why the sides of a trial may differ with no slip.
    explain_difference: Callable[[Trial, Sides, Budget], Remark | None] = _decline
    # What the model should know of a failing claim's notation.
    signs: Callable[[Sides], Remark | None] = _decline
    # A further check on the claims of a whole passage.
    review: Callable[[Account], Review | None] = _decline


@cache
def theories() -> tuple[Theory, ...]:
    return tuple(import_module(f"{name}.hooks").THEORY for name in INSTALLED)
