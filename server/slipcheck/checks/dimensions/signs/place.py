"""Signs in the words around a relation."""

import re

from slipcheck.checks.dimensions import systems
from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.reading import UNREAD, name_of_quantity
from slipcheck.checks.dimensions.relations import Setting
from slipcheck.checks.dimensions.statements import Trust
from slipcheck.expr.tree import Kind
from slipcheck.expr.vocabulary import EQUATIONS
from slipcheck.prose.cues import Cue
from slipcheck.sources.items import ItemKind

SCALING_MARK = re.compile(r"^\\(?:bar|tilde|hat)\{(.+?)\}(?=_|$)|\^\{\*\}")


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
        and not (is_described_here or _is_awaited(audit, failure, name))
        and failure.trust < Trust.STATED,
        "defines-a-ratio": name in failure.blamed and _defines_a_ratio(failure, name),
        "one-side-unread": UNREAD in relation.sides,
        "only-compared": step.link.sign not in EQUATIONS or Cue.PASSING in step.cues,
        "names-a-case": is_case,
        "scaled-variables": relation.setting.rescaled
        or is_in_other_units(audit, relation.setting)
        or not _scaled_copies(audit).isdisjoint(failure.blamed),
    }


def _scaled_copies(audit: Audit) -> set[str]:
    """The marked letters that the passage defines as their plain letter in some unit, as in `\\bar v = v / v_0`."""
    sides = (own.sides for own in audit.account.judged if own.sides and own.sides[1].kind == Kind.DIVIDE)
    tops = ((left.text, right.children[0].free) for left, right in (own[:2] for own in sides))
    return {name for name, top in tops if (plain := SCALING_MARK.sub(r"\1", name)) != name and plain in top}


def _defines_a_ratio(failure: Failure, name: str) -> bool:
    """A scaled variable keeps the letter of its quantity, as in `p = P / P_0`. A square on top always mends that."""
    mismatch, (left, right) = failure.mismatch, failure.relation.sides
    pairs = ((mismatch.node, mismatch.found), (mismatch.reference, mismatch.wanted))
    is_ratio = any(node is right and not dimension.powers for node, dimension in pairs) and Kind.DIVIDE in right.kinds
    is_subject = any(node is left for node, _ in pairs)
    return is_ratio and is_subject and failure.chosen[name].trust < Trust.BORNE_OUT


def _is_awaited(audit: Audit, failure: Failure, name: str) -> bool:
    """The formula before "where `s = ...`" has used that very `s`, so its meaning is not new."""
    relation = failure.relation
    first = audit.account.prose.first_item(relation.item)
    votes = audit.meanings.support(name, failure.chosen[name].code, relation.chain)
    return any(first <= own.relation.item < relation.item for own in votes)


def is_in_other_units(audit: Audit, setting: Setting) -> bool:
    """The words "units in which c = 1" leave something to check."""
    return "other units" in audit.topics and not setting.system and not systems.named_unity("", audit.topics)
