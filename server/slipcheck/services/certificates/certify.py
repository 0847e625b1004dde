"""The job behind `check --certificate`: a passage in; its findings, and what is recorded of each claim, out."""

from collections.abc import Iterator

from slipcheck.checks.expectations.subject import budget_for
from slipcheck.checks.oracle.answer import Run
from slipcheck.checks.values.rounding import printed_number
from slipcheck.decide.verdicts import DECIDED
from slipcheck.document.account import Account, Guard, Judged
from slipcheck.document.passages import Passage
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.passage import findings_of, without_grounds
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.printer import latex
from slipcheck.findings import Finding, Outcome
from slipcheck.limits import LimitError
from slipcheck.numeric.problem import Problem
from slipcheck.results import Verdict
from slipcheck.services.certificates import evidence
from slipcheck.services.certificates.certificate import Certified, Data
from slipcheck.services.certificates.normal_form import FormError
from slipcheck.settings import Options

OBSTACLES = (FormError, UndecidedError, UndefinedError, LimitError, RecursionError)


def certify_passage(passage: Passage, options: Options, guard: Guard) -> Certified:
    account = fold_passage(passage, options, guard)
    findings = findings_of(account)
    # The claims of the steps come first, in the same order. Those of directives follow.
    steps = (own for own in account.judged if own.item >= passage.lead_in and not own.ignored)
    claims = [_claim(account, at, finding, next(steps, None)) for at, finding in enumerate(findings.claims)]
    return findings._replace(claims=tuple(map(without_grounds, findings.claims))), claims


def _claim(account: Account, position: int, finding: Finding, judged: Judged | None) -> Data:
    deciding = finding.outcomes[0]
    checks = [_check(account, f"record {position}:{at}", own, judged) for at, own in enumerate(finding.outcomes)]
    claim = {"statement": "", "facts": [], "verdict": deciding.verdict.value, "checks": checks}
    items = account.passage.items
    if account.passage.has_outside_macros:
        # As in a report, nothing is quoted that may come from a file outside the project.
        return claim | {"statement": deciding.reading}
    if judged is None:
        problems = [ground.formula if isinstance(ground, Run) else ground for ground in deciding.grounds]
        used = [fact for problem in problems if isinstance(problem, Problem) for fact in problem.used]
        return claim | {"statement": " ".join(items[finding.item].text.split()), "facts": sorted({*map(str, used)})}
    return claim | {"statement": deciding.reading or _statement(judged), "facts": [*map(str, judged.evidence.used)]}


def _statement(judged: Judged) -> str:
    link = judged.step.link
    if judged.sides:
        return f"{latex(judged.sides[0])} {link.sign} {latex(judged.sides[1])}"
    return judged.step.quote(link.start if judged.step.continued else link.left.start, max(link.end, link.right.end))


def _check(account: Account, key: str, outcome: Outcome, judged: Judged | None) -> Data:
    named = {"method": outcome.method, "rule": outcome.rule, "message": outcome.message}
    check: Data = {"name": outcome.check, "verdict": outcome.verdict.value, **{k: v for k, v in named.items() if v}}
    reason = _why_not(outcome)
    if outcome.grounds and (outcome.verdict in DECIDED or isinstance(outcome.grounds[0], Run)):
        with account.guard(key) as reason:
            try:
                if not reason:
                    work = budget_for(account).work
                    check["evidence"] = [_evidence(ground, outcome, judged, work) for ground in outcome.grounds]
            except OBSTACLES as error:
                reason = f"its evidence could not be recorded: {error}"
    return check if "evidence" in check else check | {"not_recomputed": reason}


def _why_not(outcome: Outcome) -> str:
    if outcome.verdict not in DECIDED:
        return "nothing was decided"
    if outcome.method == "symbolic":
        return "it was decided by algebra, which is not stored"
    return f"this {outcome.check} check stores no points"


def _evidence(ground: object, outcome: Outcome, judged: Judged | None, work: int) -> Data:
    """Evidence is written only once it is seen to replay."""
    for candidate in _candidates(ground, outcome.verdict, judged, work):
        if evidence.recompute(candidate, work) == outcome.verdict:
            return candidate
    raise FormError("the verdict does not follow from the points alone")


def _candidates(ground: object, verdict: Verdict, judged: Judged | None, work: int) -> Iterator[Data]:
    if isinstance(ground, Run):
        yield evidence.oracle_evidence(ground, work)
        return
    assert isinstance(ground, Problem)
    sign = judged.step.link.sign if judged else "="
    if sign in words.ORDERS or sign == r"\ne":
        yield evidence.order_evidence(ground, sign, work)
        return
    yield evidence.equality_evidence(ground, verdict, work)
    for side in (1, 0) if judged and judged.sides and verdict == Verdict.VERIFIED else ():
        assert judged and judged.sides
        if (printed := printed_number(judged.sides[side])) and exact_value(printed):
            yield evidence.rounding_evidence(ground, printed, side, sign in words.APPROXIMATES, work)
