"""The verdict on one check's evidence, and on a claim with several checks."""

from collections.abc import Iterable

from slipcheck.decide.model import THRESHOLD, features_of, points_of, probability
from slipcheck.decide.wording import sentence
from slipcheck.evidence import Evidence, Reason, Remark, Result, remark
from slipcheck.findings import Label, Outcome
from slipcheck.results import SUSPECT, Verdict

DECIDED = (Verdict.VERIFIED, Verdict.REFUTED)
MOST_REASONS = 4


def confidence_of(evidence: Evidence) -> float | None:
    """Only a confirmed failure has one, and a directive outranks the model."""
    if evidence.result != Result.FAILS:
        return None
    chance = 1.0 if evidence.is_demanded else probability(features_of(evidence))
    # Later steps may have been verified with a line that was taken as a fact, so no score flags one.
    return min(chance, THRESHOLD) if evidence.is_assumed else chance


def verdict_of(evidence: Evidence) -> Verdict:
    if evidence.holds:
        return Verdict.VERIFIED
    confidence = confidence_of(evidence) or 0
    if confidence > THRESHOLD:
        return Verdict.REFUTED
    is_given = evidence.premise and not evidence.is_derived and confidence < SUSPECT
    return Verdict.GIVEN if is_given else Verdict.INCONCLUSIVE


def _message(evidence: Evidence, verdict: Verdict, features: tuple[Remark, ...]) -> Reason:
    if verdict == Verdict.GIVEN and evidence.premise:
        return evidence.premise
    if verdict in DECIDED or evidence.result != Result.FAILS:
        return remark("underived") if evidence.is_derived and verdict not in DECIDED else evidence.found
    doubt = next((own for own in features if points_of(own) < 0), remark("weak-evidence"))
    return remark("but", evidence.found, doubt)


def _reasons(evidence: Evidence, features: tuple[Remark, ...]) -> tuple[str, ...]:
    if evidence.result == Result.FAILS and evidence.is_demanded:
        return (sentence(remark("raises", remark("demanded"))),)
    weighed = [own for own in features if points_of(own)][:MOST_REASONS]
    return tuple(sentence(remark("raises" if points_of(own) > 0 else "lowers", own)) for own in weighed)


def decide(evidence: Evidence) -> Outcome:
    verdict, confidence = verdict_of(evidence), confidence_of(evidence)
    features = features_of(evidence) if confidence is not None and not evidence.is_demanded else ()
    if verdict not in DECIDED and confidence is not None:
        # What was found of a failure is shown only if it is worth a look, and no edit is offered unless it is flagged.
        evidence = evidence._replace(fix=None, grounds=(), marks=evidence.marks if confidence >= SUSPECT else ())
    if evidence.approximations:
        evidence = evidence._replace(notes=(*evidence.notes, remark("as-exact", evidence.approximations)))
    return Outcome(
        check=evidence.check,
        verdict=verdict,
        message=sentence(_message(evidence, verdict, features)),
        method=evidence.method if verdict in DECIDED else "",
        rule=evidence.rule if verdict == Verdict.REFUTED else "",
        severity="warning" if evidence.guessed else "error",
        reading=evidence.reading,
        notes=tuple(map(sentence, evidence.notes)),
        labels=tuple(Label(span, sentence(own)) for span, own in evidence.marks),
        fix=evidence.fix,
        focus=evidence.focus,
        directive=evidence.directive if verdict != Verdict.REFUTED else "",
        confidence=confidence,
        reasons=_reasons(evidence, features),
        features=tuple(own.name for own in features),
        grounds=evidence.grounds,
    )


def decide_claim(value: Evidence, others: Iterable[Evidence]) -> list[Outcome]:
    """The outcome that decides comes first: one that refutes the claim, or a suspect, or else that of its value."""

    def urgency(outcome: Outcome) -> int:
        is_suspect = (outcome.confidence or 0) >= SUSPECT and not value.holds
        return 2 if outcome.verdict == Verdict.REFUTED else int(is_suspect)

    return sorted(map(decide, (value, *others)), key=urgency, reverse=True)


def withheld(outcome: Outcome, user: str) -> Outcome:
    """Without any quotation, which could show what a macro from outside the project stands for."""
    message = sentence(remark("withheld", outcome.verdict, user))
    bare = Outcome(outcome.check, outcome.verdict, message, outcome.method, outcome.rule, outcome.severity)
    return bare._replace(confidence=outcome.confidence)
