"""The rules `broken-pattern` and `vanishing-part`, on every claim that was not verified."""

from collections.abc import Iterator

from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.form.patterns import breaks_in_rows, breaks_in_side
from slipcheck.checks.form.terms import Fault
from slipcheck.checks.form.vanishing import vanishing_parts
from slipcheck.document.account import Account, Judged, Review
from slipcheck.evidence import Evidence, Mark, failing, remark
from slipcheck.findings import Span
from slipcheck.parse.links import Formula, Link
from slipcheck.parse.pieces import spell

PATTERN, VANISHING = "broken-pattern", "vanishing-part"
# These bear on a side's value, which is not used.
IDLE_DOUBTS = ("unread", "restricted", "other-algebra")


def review(account: Account) -> Review:
    found, in_rows = Review(), dict[int, list[Fault]]()
    for position, judged in enumerate(account.judged):
        if judged.evidence.holds or judged.item < account.passage.lead_in:
            continue
        formula, link = account.formulas[judged.item], judged.step.link
        if judged.item not in in_rows:
            in_rows[judged.item] = list(breaks_in_rows(formula.links))
        own = (fault for fault in in_rows[judged.item] if link.left.start <= fault.run[0].start < link.right.end)
        faults = (*((PATTERN, fault) for fault in own if not judged.step.continued), *_in_sides(judged, formula))
        if faults:
            found.evidence[position] = _evidence(judged, *faults[0])
    return found


def _in_sides(judged: Judged, formula: Formula) -> Iterator[tuple[str, Fault]]:
    """A left side that is the right side of the link before has been seen there."""
    link = judged.step.link
    chain: list[Link] = [link, *(own for own in formula.links if own.chain == link.chain)]
    for side in (link.right, link.left)[: 2 - judged.step.is_later]:
        others = [own.run for one in chain for own in (one.left, one.right) if own != side and not own.missing]
        yield from ((PATTERN, fault) for fault in breaks_in_side(side.run))
        yield from ((VANISHING, fault) for fault in vanishing_parts(side.run, others))


def _evidence(judged: Judged, rule: str, fault: Fault) -> Evidence:
    found = remark(fault.kind, spell(fault.run))
    return failing(
        found,
        check="form",
        method="exact",
        rule=rule,
        signs=tuple(own for own in doubts_in_text(judged.step) if own.name not in IDLE_DOUBTS),
        marks=(Mark(Span(fault.run[0].start, fault.run[-1].end), remark("this-part")),),
    )
