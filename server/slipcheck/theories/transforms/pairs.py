"""Claims that cross between the domains with no operator: `F(s)` after `f(t)`, or an equation after its transform."""

from dataclasses import replace
from typing import NamedTuple

from slipcheck.checks.doubts.text import INTRODUCING
from slipcheck.checks.roles import Role
from slipcheck.checks.trials import search
from slipcheck.checks.values import equality
from slipcheck.document.step import Step
from slipcheck.evidence import Evidence
from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, reaching
from slipcheck.expr.tree import IMAGINARY, Kind, Node
from slipcheck.prose.cues import Cue
from slipcheck.read.readings import DOUBTFUL
from slipcheck.theories.transforms import kernels
from slipcheck.theories.transforms.context import RESPONSE, Context, context_of
from slipcheck.theories.transforms.conventions import keys_for
from slipcheck.theories.transforms.equations import transformed_equation
from slipcheck.theories.transforms.kernels import FOURIER, FREQUENCIES, INVERSE, LAPLACE, TIMES, Z
from slipcheck.theories.transforms.signals import calls_in, signal_of

POINT = tree.symbol("point~")


class Restated(NamedTuple):
    fact: Fact
    is_usual: bool = True  # its convention is one that can verify a claim


def examine_pair(step: Step) -> Evidence | None:
    """The core's check, with an earlier line restated in the claim's domain."""
    context = context_of(step.lexicon)
    if not context.sources or step.is_later or kernels.binders_in(*step.sides):
        return None
    is_drawn = context.is_announced or (Cue.DERIVED in step.cues and step.cues.isdisjoint(INTRODUCING))
    options = _restatements(step, context)
    steps = [_following(step, own.fact, context, is_drawn) for own in options]
    failures = []
    for restated, (fact, is_usual) in zip(steps, options, strict=True):
        agreeing, failed = search(restated, budget := step.budget())
        if agreeing:
            return equality.agreement(restated, agreeing, budget) if is_usual and fact in agreeing.used else None
        failures.append(failed)
    if not options:
        return None
    role = (Role.COMPUTATION if context.is_announced else Role.REWRITING) if options[0].fact.name else None
    found = equality.judge_failure(steps[0], failures[0], step.budget(), role)
    # Unless the words tie the two lines together, the earlier one may be about another signal.
    return found if found.holds or (is_drawn and found.is_disputed) else None


def _following(step: Step, fact: Fact, context: Context, is_drawn: bool) -> Step:
    renewed = {call.children[0].text for call in calls_in(fact.left)}
    known = {own.name: own for own in (*context.definitions, *step.facts.definitions) if own.name not in renewed}
    definitions = reaching(tuple(known.values()), fact.free | step.sides[1].free)
    cues = step.cues - {Cue.PASSING, Cue.CIRCUMSTANCE} if is_drawn else step.cues
    step = replace(step, cited=(fact,), retracted=())
    if fact.name:
        facts = replace(step.facts, definitions=(*definitions, fact), equations=())
        return replace(step, facts=facts, previous=None, cues=cues - {Cue.MANIPULATION})
    facts = replace(step.facts, definitions=definitions, equations=(fact,))
    return replace(step, facts=facts, previous=fact, cues=cues | {Cue.MANIPULATION})


def _restatements(step: Step, context: Context) -> list[Restated]:
    """Of the nearest source. If a nearer line speaks of the claim's own function, the core compares those two."""
    left = step.sides[0]
    names = {call.children[0].text for call in calls_in(*step.sides)} | {name for name in left.free if signal_of(name)}
    for source in context.sources:
        if source.left.kind == Kind.CALL and any(map(kernels.is_transform, kernels.binders_in(source.right))):
            continue
        options = _inverted(left, source) or _paired(step, source, context)
        if not options and LAPLACE in step.facts.topics and (fact := transformed_equation(step, source, context)):
            options = [Restated(fact)]
        if options:
            return [own._replace(fact=replace(own.fact, age=source.age)) for own in options if source.firm]
        is_other = source.left.kind == left.kind == Kind.CALL and source.left.children[0] != left.children[0]
        if not is_other and names & source.left.free and any(own.children[1].free for own in calls_in(source.left)):
            break
    return []


def _inverted(left: Node, source: Fact) -> list[Restated]:
    """`y(t)` after `\\mathcal L\\{y\\} = \\dots`."""
    known = source.left
    if not kernels.is_transform(known) or known.text.startswith(INVERSE) or kernels.operand_of(known) != left:
        return []
    if (point := kernels.point_of(known)).kind != Kind.SYMBOL:
        return []
    return [
        Restated(Fact("=", left, kernels.transformed(INVERSE + known.text, source.right, point, known.children[1])))
    ]


def _spectrum(argument: Node, topics: frozenset[str]) -> tuple[str, Node] | None:
    """The family and the frequency of `X(s)`, `X(j\\omega)` or `X(e^{j\\omega})`."""
    is_circular = argument.kind == Kind.FUNCTION and argument.text == "exp"
    *before, frequency = tree.factors_of(argument.children[0] if is_circular else argument)
    if frequency.kind != Kind.SYMBOL or (before != [IMAGINARY] and (before or is_circular)):
        return None
    named = topics | ({FOURIER} if before else {LAPLACE, Z}) if RESPONSE in topics else topics
    families = (own for own in ((FOURIER,) if before else (LAPLACE, Z, FOURIER)) if own in named)
    family = next((own for own in families if frequency.text in FREQUENCIES[own]), None)
    return (Z if is_circular else family, frequency) if family else None


def _paired(step: Step, source: Fact, context: Context) -> list[Restated]:
    left, known = step.sides[0], source.left
    if any(calls_in(own)[:1] != [own] or own.text for own in (left, known)):
        return []
    is_inverse = signal_of(known.children[0].text) == left.children[0].text
    (signal, time), (spectrum, argument) = (own.children for own in ((left, known) if is_inverse else (known, left)))
    found = _spectrum(argument, step.facts.topics)
    if found is None or signal_of(spectrum.text) != signal.text or time.text not in TIMES[found[0]]:
        return []
    family, frequency = found
    if is_inverse and family == Z and argument != frequency:
        return []

    def restated(key: str) -> Fact:
        if is_inverse:
            return Fact("=", left, kernels.transformed(INVERSE + key, source.right, frequency, time))
        if argument == frequency:
            return Fact("=", left, kernels.transformed(key, source.right, time, frequency))
        point = POINT if family == Z else tree.divide(POINT, IMAGINARY)
        return Fact("=", left.rebuilt((spectrum, POINT)), kernels.transformed(key, source.right, time, point))

    keys = keys_for(family, frequency.text, context.stated, step.facts.topics, has_j="j" in step.formula.text)
    return [Restated(restated(key.removeprefix(DOUBTFUL)), not key.startswith(DOUBTFUL)) for key in keys]
