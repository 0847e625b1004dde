"""Signs in the words around a relation."""

from slipcheck.checks.dimensions import systems
from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.reading import name_of_quantity
from slipcheck.checks.dimensions.relations import Setting
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.expr.vocabulary import EQUATIONS
from slipcheck.prose.cues import Cue
from slipcheck.sources.items import ItemKind


def of_place(audit: Audit, failure: Failure) -> dict[str, object]:
    relation, step = failure.relation, failure.relation.step
    name = name_of_quantity(relation.sides[0])
    stated = relation.statements.about(name, relation.item) if name in failure.blamed and not step.is_later else None
    is_described_here = stated and stated.item >= audit.account.prose.first_item(relation.item) - 1
    # "The case $k = n$" equates two numbers, and has no power to lose.
    is_case = step.formula.kind == ItemKind.INLINE and all(map(name_of_quantity, relation.sides))
    return {
        "value-holds": relation.judged.evidence.holds,
        "exercise": Cue.EXERCISE in step.cues,
        "defined-anew": Cue.PREMISE in step.cues
        and name in failure.blamed
        and not is_described_here
        and failure.trust < Trust.STATED,
        "only-compared": step.link.sign not in EQUATIONS or Cue.PASSING in step.cues,
        "names-a-case": is_case,
        "scaled-variables": relation.setting.rescaled or is_in_other_units(audit, relation.setting),
    }


def is_in_other_units(audit: Audit, setting: Setting) -> bool:
    """The words "units in which c = 1" leave something to check."""
    return "other units" in audit.topics and not setting.system and not systems.named_unity("", audit.topics)
