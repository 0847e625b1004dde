"""A directive that a check proposes is offered only after the passage has been judged again with it."""

from collections.abc import Callable
from itertools import islice

from slipcheck.document.account import Account
from slipcheck.document.passages import Passage
from slipcheck.engine.fold import fold_passage
from slipcheck.expr.errors import Cause, Obstacle
from slipcheck.findings import Finding, Findings
from slipcheck.results import Verdict
from slipcheck.sources.items import Item, ItemKind

MOST_TRIED = 4  # in one passage


def with_tried_directives(account: Account, findings: Findings, conclude: Callable[[Account], Findings]) -> Findings:
    """Keep the directives that verify their claim and change no other verdict."""
    proposing = [at for at, claim in enumerate(findings.claims) if claim.outcomes[0].directive]
    if not proposing:
        return findings
    reasons = (judged.evidence.found for judged in account.judged)
    # A directive holds to the end of the section, so every claim up to there must be seen to bear it.
    can_try = not account.passage.goes_on and not any(
        isinstance(own, Obstacle) and own.cause == Cause.STOPPED for own in reasons
    )
    undecided = (at for at in proposing if findings.claims[at].outcomes[0].verdict == Verdict.INCONCLUSIVE)
    kept = {at for at in islice(undecided, MOST_TRIED * can_try) if _settles(account, findings, at, conclude)}
    claims = (claim if at in kept else _without_directive(claim) for at, claim in enumerate(findings.claims))
    return findings._replace(claims=tuple(claims))


def _settles(account: Account, findings: Findings, position: int, conclude: Callable[[Account], Findings]) -> bool:
    claim = findings.claims[position]
    passage = _with_directive(account.passage, claim.item, claim.outcomes[0].directive)
    if passage is None:
        return False
    # The steps that it does not reach are remembered, and cost little.
    options = account.options._replace(allow_run=False)
    after = conclude(fold_passage(passage, options, lambda key: account.guard(f"trying {position}:{key}")))
    wanted = [Verdict.VERIFIED if own is claim else own.outcomes[0].verdict for own in findings.claims]
    return [own.outcomes[0].verdict for own in after.claims] == wanted and len(after.problems) <= len(findings.problems)


def _with_directive(passage: Passage, item: int, text: str) -> Passage | None:
    """On a line of its own, above that on which the item starts. None if a heading on that line would end it."""
    items, at = passage.items, item
    while at > passage.lead_in and _line_start(items[at].prose) == 0 and _line_start(items[at - 1].text) == 0:
        at -= 1
    cut = _line_start(items[at].prose)
    if any(own.text == "section" for own in items[at:item]):
        return None
    directive = Item(ItemKind.DIRECTIVE, text, items[at].prose[:cut], items[item].macros)
    inserted = (*items[:at], directive, items[at]._replace(prose=items[at].prose[cut:]), *items[at + 1 :])
    marks = tuple((index + (index >= at), word, start, end) for index, word, start, end in passage.marks)
    return passage._replace(items=inserted, marks=marks)


def _line_start(text: str) -> int:
    return max(text.rfind("\n"), text.rfind("\r")) + 1


def _without_directive(claim: Finding) -> Finding:
    return claim._replace(outcomes=tuple(outcome._replace(directive="") for outcome in claim.outcomes))
