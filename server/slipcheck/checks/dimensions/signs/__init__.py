"""What speaks for and against a slip where dimensions differ. The model weighs each sign."""

from typing import NamedTuple

from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.signs.constants import of_constants
from slipcheck.checks.dimensions.signs.form import of_form
from slipcheck.checks.dimensions.signs.letters import of_letters
from slipcheck.checks.dimensions.signs.neighbours import of_neighbours
from slipcheck.checks.dimensions.signs.place import of_place
from slipcheck.checks.dimensions.signs.units import of_units
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.evidence import Remark, observed
from slipcheck.expr.dimension import Basis

# The least sure of the dimensions that it takes to fail.
GROUNDS = {
    Trust.STATED: "stated-dimensions",
    Trust.NAMED: "named-quantities",
    Trust.CONFIRMED: "confirmed-letters",
    Trust.BORNE_OUT: "supported-letters",
    Trust.INFERRED: "inferred-dimension",
    Trust.USUAL: "usual-letters",
}
UNOPPOSED = {Trust.USUAL: "unopposed-letters", Trust.INFERRED: "unopposed-inference"}
# A directive leaves these open. It outranks every other sign.
BEYOND_DIRECTIVES = frozenset(
    {"hidden-unit", "unit-left-out", "correspondence", "dummy-variable", "set-to-one", "scaled-variables"}
)
# These doubts are not about the meaning of one letter, so it is no answer to them that a neighbour fixes that.
BEYOND_NEIGHBOURS = ("same-mismatch", "only-coordinates", "number-for-quantity", "hidden-unit", "dropped-constant")


class Signs(NamedTuple):
    seen: tuple[Remark, ...]
    is_demanded: bool


def signs_of(audit: Audit, failure: Failure, failures: list[Failure]) -> Signs:
    is_scaling = failure.is_of_scaling
    seen: dict[str, object] = {"scales-differently" if is_scaling else GROUNDS[failure.trust]: True}
    seen |= {"many-scale-alike": is_scaling and failure.trust == Trust.CONFIRMED, "lone-twin": failure.twins == 1}
    seen |= of_place(audit, failure) | of_units(audit, failure)
    if failure.blamed or failure.relation.expressions or failure.mismatch.node.free:
        seen |= of_form(audit, failure) | of_letters(audit, failure, failures) | of_constants(audit, failure)
        seen |= of_neighbours(audit, failure, failures)
    # Of two versions of a formula, one may just call a constant `C` that the other calls `C^2`.
    if any(map(seen.get, BEYOND_NEIGHBOURS)) or (is_scaling and not seen.get("slip-within-a-sum")):
        seen["contradicts-a-neighbour"] = False
    # A wrong guess mostly fails again and again, so one that fails nowhere else is another matter.
    if seen.get("none-misfits") and failure.trust in UNOPPOSED and not is_scaling:
        seen |= {GROUNDS[failure.trust]: False, "none-misfits": False, UNOPPOSED[failure.trust]: True}
    signs = observed(seen)
    return Signs(signs, is_declared(failure.mismatch) and not any(own.name in BEYOND_DIRECTIVES for own in signs))


def is_declared(mismatch: MismatchError) -> bool:
    """Whether only directives, and what follows from them, gave the symbols their dimensions."""
    bases = {source.basis for source in mismatch.residual.sources}
    return Basis.DIRECTIVE in bases and bases.isdisjoint((Basis.PROSE, Basis.VALUE, Basis.UNIT, Basis.USAGE))
