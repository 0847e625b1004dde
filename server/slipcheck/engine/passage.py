"""The job that a worker does most: a passage in, its findings out."""

from collections.abc import Iterator
from contextlib import contextmanager

from slipcheck.decide.verdicts import decide, decide_claim, withheld
from slipcheck.document.account import Account, Guard, Judged, Review
from slipcheck.document.passages import Passage
from slipcheck.engine.examine import PASSAGE_CHECKS
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.placing import is_same_slip, place_review
from slipcheck.engine.reliance import reliances
from slipcheck.engine.suggestions import with_tried_directives
from slipcheck.evidence import Evidence, Mark, remark
from slipcheck.expr.facts import Fact
from slipcheck.findings import OWN, Finding, Findings, Label, Span
from slipcheck.results import Verdict
from slipcheck.settings import Options


@contextmanager
def unguarded(key: str) -> Iterator[str]:
    yield ""


def check_passage(passage: Passage, options: Options, guard: Guard = unguarded) -> Findings:
    findings = findings_of(fold_passage(passage, options, guard))
    return findings._replace(claims=tuple(map(without_grounds, findings.claims)))


def without_grounds(finding: Finding) -> Finding:
    return finding._replace(outcomes=tuple(outcome._replace(grounds=()) for outcome in finding.outcomes))


def findings_of(account: Account) -> Findings:
    return with_tried_directives(account, _conclude(account), _conclude)


def _reviews(account: Account) -> Iterator[Review | None]:
    """A fault in one costs no other."""
    for name, check in PASSAGE_CHECKS.items():
        with account.guard(f"review of {name}") as refusal:
            message = f"the check of {name} was left out from here to the next section: {refusal}"
            review = (
                Review(problems=[Label(Span(0, 0, account.passage.lead_in), message)]) if refusal else check(account)
            )
        yield review


def _conclude(account: Account) -> Findings:
    passage = account.passage
    reviews = list(filter(None, _reviews(account)))
    for review in reviews:
        place_review(account, review)
    claims: list[Finding] = []
    for position, (judged, sources) in enumerate(zip(account.judged, reliances(account), strict=True)):
        if judged.item >= passage.lead_in and not judged.ignored:
            others = [review.evidence[position] for review in reviews if position in review.evidence]
            finding = finding_of(account, judged, others)._replace(rests_on=sources)
            follows_a_flag = claims and all(own.outcomes[0].verdict == Verdict.REFUTED for own in (claims[-1], finding))
            if follows_a_flag and is_same_slip(account.judged[position - 1], judged):
                # The wrong line is the one in the middle, so an edit of the line after it would spoil a right answer.
                finding = _with_fix_on(finding, is_left=True)._replace(repeats=True)
            if judged.step.is_later and position and account.judged[position - 1].evidence.holds:
                # The link before vouches for the left side, so an edit there would only move the flag up.
                finding = _with_fix_on(finding, is_left=False)
            claims.append(finding)
    claims += [_expectation(passage, *own) for review in reviews for own in review.expectations.items()]
    problems = account.problems + [problem for review in reviews for problem in review.problems]
    return Findings(tuple(claims), tuple(problems), all(review.cacheable for review in reviews))


def _with_fix_on(finding: Finding, is_left: bool) -> Finding:
    """Without its fix, if that edits the other side."""
    deciding, *others = finding.outcomes
    fix = deciding.fix if deciding.fix and (deciding.fix.span.start < finding.sign) == is_left else None
    return finding._replace(outcomes=(deciding._replace(fix=fix), *others))


def finding_of(account: Account, judged: Judged, others: list[Evidence]) -> Finding:
    link, value, items = judged.step.link, judged.evidence, account.passage.items
    facts = [fact for used in value.used if (fact := judged.step.current(used))]
    uses = [_where(account, fact) for fact in facts]
    places = (Mark(span, remark("uses", fact)) for span, fact in zip(uses, facts, strict=True))
    outcomes = decide_claim(value._replace(marks=(*value.marks, *places)), others)
    cited = (mark.span.item for own in (value, *others) for mark in own.marks if mark.span.item != OWN)
    if any(macro.outside for at in (judged.item, *cited, *(fact.age for fact in facts)) for macro in items[at].macros):
        outcomes = [withheld(outcome, "it") for outcome in outcomes]
    span = outcomes[0].focus or Span(link.start, max(link.end, link.right.end))
    extent = Span(link.start if judged.step.continued else link.left.start, max(link.end, link.right.end))
    return Finding(
        judged.item,
        link.start,
        span,
        tuple(outcomes),
        judged.derivation,
        uses=tuple(dict.fromkeys(uses)),
        extent=extent,
        is_later=judged.step.is_later,
    )


def _where(account: Account, fact: Fact) -> Span:
    whole = Span(0, len(account.passage.items[fact.age].text), fact.age)
    return account.stated.get((fact.age, fact.right), whole) if fact.sign == "=" else whole


def _expectation(passage: Passage, item: int, evidence: Evidence) -> Finding:
    """A directive as a claim of its own. It belongs to no derivation, so it gets a number that none has."""
    outcome = decide(evidence)
    # An oracle is never asked about such a passage, and its refusal quotes nothing.
    if passage.has_outside_macros and evidence.check != "oracle":
        outcome = withheld(outcome, "the text")
    return Finding(item, 0, Span(0, len(passage.items[item].text)), (outcome,), -1 - item)
