"""The worker's side of a bisection: a result's property, tested on a line upstream, in any passage."""

from dataclasses import replace
from functools import lru_cache

from slipcheck.checks.dimensions.lineage import keeps_dimension
from slipcheck.checks.expectations import review as expectations
from slipcheck.checks.expectations.subject import expectations_in, subject_at, subject_of
from slipcheck.checks.oracle import review as oracle
from slipcheck.checks.oracle.question import MATCHES
from slipcheck.decide.verdicts import decide
from slipcheck.document.account import Account, Guard, Judged, Review
from slipcheck.document.passages import Passage
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.passage import unguarded
from slipcheck.evidence import Evidence
from slipcheck.results import Verdict
from slipcheck.settings import Options

Line = tuple[Passage, int, int]  # with an item, and the offset of a sign in it


def judge_line(
    result: Line, directive: int | None, line: Line, options: Options, guard: Guard
) -> tuple[bool | None, str]:
    """Whether the line has the property, and why not. With no `directive`, that is the result's dimension."""
    with guard("property") as refusal:
        if refusal:
            return None, refusal
        origin, account = _folded(result[0], options), _folded(line[0], options)
    if directive is None:
        return keeps_dimension(origin, _claim(origin, result), account, _claim(account, line))
    origin, text = replace(origin, guard=guard), dict(expectations_in(origin))[directive]
    subject = replace(subject_at(account, _claim(account, line)), item=subject_of(origin, directive).item)
    judge = oracle.judge_match if MATCHES.match(text) else expectations.judge_expectation
    evidence = judge(origin, directive, text, subject, Review())
    if not isinstance(evidence, Evidence):
        return None, evidence or ""
    outcome = decide(evidence)
    message = "" if account.passage.has_outside_macros else outcome.message
    return {Verdict.VERIFIED: True, Verdict.REFUTED: False}.get(outcome.verdict), message


@lru_cache(maxsize=8)
def _folded(passage: Passage, options: Options) -> Account:
    return fold_passage(passage, options, unguarded)


def _claim(account: Account, line: Line) -> Judged:
    return next(own for own in account.judged if (own.item, own.step.link.start) == line[1:])
