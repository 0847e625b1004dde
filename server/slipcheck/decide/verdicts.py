"""The verdict on one check's evidence, and on a claim with several checks."""

from collections.abc import Iterable

from slipcheck.decide.wording import sentence
from slipcheck.evidence import Evidence, Result, remark
from slipcheck.findings import Label, Outcome
from slipcheck.results import Verdict

DECIDED = (Verdict.VERIFIED, Verdict.REFUTED)


def verdict_of(evidence: Evidence) -> Verdict:
    """Any doubt keeps a failure from being flagged."""
    if evidence.holds:
        return Verdict.VERIFIED
    if evidence.result == Result.FAILS and not evidence.doubts:
        return Verdict.REFUTED
    return Verdict.GIVEN if evidence.premise else Verdict.INCONCLUSIVE


def decide(evidence: Evidence) -> Outcome:
    verdict = verdict_of(evidence)
    reason = evidence.found if verdict in DECIDED else evidence.premise or (*evidence.doubts, evidence.found)[0]
    return Outcome(
        check=evidence.check,
        verdict=verdict,
        message=sentence(reason),
        method=evidence.method if verdict in DECIDED else "",
        rule=evidence.rule if verdict == Verdict.REFUTED else "",
        severity="warning" if evidence.guessed else "error",
        reading=evidence.reading,
        notes=tuple(map(sentence, evidence.notes)),
        labels=tuple(Label(span, sentence(own)) for span, own in evidence.marks),
        fix=evidence.fix,
        focus=evidence.focus,
        directive=evidence.directive,
        grounds=evidence.grounds,
    )


def decide_claim(value: Evidence, others: Iterable[Evidence]) -> list[Outcome]:
    """The outcome that decides comes first: any that refutes the claim, and otherwise that of its value."""
    # Most formulas fail a dimension check under some guess, so one that is in doubt is not worth listing.
    outcomes = [decide(own) for own in (value, *others) if own.check != "dimension" or not own.doubts]
    return sorted(outcomes, key=lambda outcome: outcome.verdict != Verdict.REFUTED)


def withheld(outcome: Outcome, user: str) -> Outcome:
    """Without any quotation, which could show what a macro from outside the project stands for."""
    message = sentence(remark("withheld", outcome.verdict, user))
    return Outcome(outcome.check, outcome.verdict, message, outcome.method, outcome.rule, outcome.severity)
