"""The one place that decides whether an equation that fails is a slip. Everything here errs towards silence."""

from dataclasses import dataclass
from enum import Enum, auto

from slipcheck.checks.repair import Repair
from slipcheck.checks.step import Sides, Step
from slipcheck.checks.trials import Trial
from slipcheck.claims.cues import Cue
from slipcheck.claims.facts import head_name, is_atom
from slipcheck.numeric.compare import free_names, is_stated
from slipcheck.numeric.domains import symbols_of
from slipcheck.numeric.sampling import SIGN
from slipcheck.syntax import tree
from slipcheck.syntax.tree import Kind, Node
from slipcheck.syntax.vocabulary import DEMANDED

OPERATORS = frozenset(
    {Kind.DERIVATIVE, Kind.INTEGRAL, Kind.SUM, Kind.PRODUCT, Kind.LIMIT, Kind.AT, Kind.NABLA, Kind.ORDER}
)
UNKNOWNS = frozenset({Kind.CALL, Kind.OPAQUE, Kind.KET})
# Physicists set these to 1 without warning.
SILENT_CONSTANTS = frozenset({"c", r"\hbar", "G", "k_{B}", r"\epsilon_{0}", r"\varepsilon_{0}", r"\mu_{0}"})
QUIET_CUES = {
    Cue.MISTAKE: "the text may be quoting a mistake",
    Cue.EXERCISE: "it is part of an exercise",
    Cue.UPDATE: "it may be an update rule",
}


class Role(Enum):
    """How the text presents an equation."""

    PREMISE = auto()  # a definition, a law or a condition
    STATEMENT = auto()  # the first link of a chain, with nothing to say that it must always hold
    REWRITING = auto()  # a later link, or an announced simplification
    COMPUTATION = auto()  # it works out an explicit derivative, integral, sum or defined function
    CONSEQUENCE = auto()  # it follows from the line before, or from cited ones
    IDENTITY = auto()  # it is said to hold for all values


@dataclass(frozen=True)
class Case:
    """An equation that fails under its likeliest reading."""

    step: Step
    role: Role
    trial: Trial

    @property
    def sides(self) -> Sides:
        return self.trial.reading.value[:2]

    @property
    def lowered(self) -> Sides:
        assert self.trial.problem is not None
        return self.trial.problem.sides[:2]

    @property
    def is_closed(self) -> bool:
        return self.trial.problem is not None and free_names(self.trial.problem) <= {SIGN}


def silence(step: Step) -> str:
    """Why no value of this claim may raise an alarm, or nothing."""
    if step.must_hold:
        return ""
    if "other algebra" in step.facts.topics:
        return "the text speaks of an algebra with other rules"
    if step.link.left.hedged or step.link.right.hedged:
        return "a side may be cut short, or may leave something out"
    return next((reason for cue, reason in QUIET_CUES.items() if cue in step.cues), "")


def role_of(step: Step, plain: Trial) -> Role:
    (left, right), cues, link = plain.reading.value[:2], step.cues, step.link
    lowered = plain.problem.sides if plain.problem else (left, right)
    if step.must_hold:
        return Role.IDENTITY
    if link.sign == DEMANDED or _sets_to_constant(step, lowered):
        return Role.PREMISE
    if step.is_later:
        return (
            Role.PREMISE
            if is_atom(lowered[0]) and left.free or is_atom(lowered[1]) and right.free and not right.free <= left.free
            else Role.REWRITING
        )
    introduced = not cues.isdisjoint((Cue.PREMISE, Cue.PASSING)) or link.joint in ("note", "system")
    if is_presented_as_consequence(step) and (link.joint in ("implies", "iff") or not _computes(plain)):
        return Role.CONSEQUENCE
    if head_name(left):
        redone = plain.used and not introduced and (link.joint == "row" or step.cited or Cue.MANIPULATION in cues)
        return Role.REWRITING if redone and left.text in {fact.left.text for fact in plain.used} else Role.PREMISE
    if _computes(plain):
        return Role.COMPUTATION
    if is_atom(left) or is_atom(right) and not right.free <= left.free:
        return Role.PREMISE
    if Cue.UNIVERSAL in cues and Cue.CONDITION not in cues:
        return Role.IDENTITY
    if introduced or Cue.CONDITION in cues or (step.following and step.following.joint in ("implies", "iff")):
        return Role.PREMISE
    chained = step.following is not None and step.following.chain == link.chain
    return Role.REWRITING if Cue.REWRITING in cues or (chained and left.size > 6) else Role.STATEMENT


def _sets_to_constant(step: Step, lowered: Sides) -> bool:
    """`... = 0` is how a condition is imposed, unless the left side only evaluates something."""
    left, right = step.sides
    follows = not step.is_later and is_presented_as_consequence(step)
    evaluates = left.kind == Kind.AT or (Cue.UNIVERSAL in step.cues and Cue.CONDITION not in step.cues)
    return right == tree.ZERO and bool(lowered[0].free) and not follows and not evaluates


def _computes(plain: Trial) -> bool:
    left, right = plain.reading.value[:2]
    if plain.problem is None or head_name(left):
        return False
    explicit = plain.problem.sides[0].kinds.isdisjoint(UNKNOWNS)
    worked = not left.kinds.isdisjoint(OPERATORS | {Kind.MATRIX}) or Kind.ORDER in right.kinds
    defined = any(fact.name in left.free for fact in plain.used if fact in plain.facts.definitions)
    return (worked and explicit) or (defined and (explicit or is_atom(left))) or not free_names(plain.problem)


def is_presented_as_consequence(step: Step) -> bool:
    link, cues = step.link, step.cues
    if step.is_later or not (step.previous or step.cited) or link.joint in ("system", "note", "beside"):
        return False
    if link.joint in ("implies", "iff", "or"):
        return True
    if link.joint == "row":
        return step.in_derivation or bool(link.note.strip()) or (Cue.SOLVING in cues and Cue.SYSTEM not in cues)
    return Cue.MANIPULATION in cues and cues.isdisjoint((Cue.PREMISE, Cue.PASSING, Cue.SYSTEM))


def objection(case: Case) -> str:
    """Why the failure may be an unstated fact or a convention rather than a slip, or nothing."""
    step, problem = case.step, case.trial.problem
    assert problem is not None
    if case.role == Role.IDENTITY and step.must_hold:
        return ""
    if Cue.APPROXIMATION in step.cues and not case.is_closed and Kind.ORDER not in case.sides[1].kinds:
        return "the text announces an approximation"
    if problem.guessed:
        return "the text does not say which symbols vary"
    if any(not fact.firm for fact in case.trial.used if fact not in step.facts.conditions):
        return "it fails only with an earlier fact that may no longer hold"
    if all(tree.unsigned(side).kind == Kind.NUMBER and "." not in side.text for side in case.sides):
        return "it may be a contradiction that the text is after"
    if case.role == Role.CONSEQUENCE:
        known = {name for fact in case.trial.used for name in fact.free}
        new = symbols_of(case.sides) - known
        return f"{_names(new)} did not appear in the lines before" if new else ""
    left, right = (side.free - {SIGN} for side in case.lowered)
    new = right - left - {name for fact in case.trial.used for name in fact.free} - case.sides[0].mentions
    if new and not (case.sides[0].kind == Kind.INTEGRAL and len(new) == 1 and not case.sides[0].binds):
        return f"it may rest on an unstated fact about {_names(new)}"
    lost = left - right
    if lost & SILENT_CONSTANTS:
        return f"it may be in units where {_names(lost & SILENT_CONSTANTS)} is 1"
    if len(lost) > 1 or (lost and not right and case.role != Role.COMPUTATION):
        return f"it may use values of {_names(lost)} that we don't know"
    return ""


def _names(names: frozenset[str] | set[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names)[:4])


def needs_repair(case: Case) -> bool:
    """Whether only a small edit that makes it true would show it to be a slip."""
    if case.step.must_hold:
        return False
    unknown = any(not side.kinds.isdisjoint(UNKNOWNS) for side in case.lowered)
    pattern = any(part.text in ("pattern", "dots") for part in tree.walk(*case.sides))
    if case.role == Role.CONSEQUENCE:
        assert case.trial.problem is not None
        unknown_alone = case.trial.problem.unknown is not None and case.trial.problem.unknown.alone
        return not (unknown_alone and case.step.link.joint in ("implies", "iff") and len(case.trial.used) == 1)
    if case.is_closed:
        return bool(case.trial.used) and bool(head_name(case.sides[0]))
    same = case.lowered[0].free == case.lowered[1].free or case.role == Role.COMPUTATION
    if unknown or pattern or not same:
        return True
    if case.role == Role.COMPUTATION:
        return bool(case.trial.used) or not case.step.cues.isdisjoint((Cue.CONDITION, Cue.PREMISE, Cue.PASSING))
    return case.role != Role.IDENTITY and not (case.role == Role.REWRITING and _is_announced(case.step))


def _is_announced(step: Step) -> bool:
    return Cue.REWRITING in step.cues and step.cues.isdisjoint((Cue.CONDITION, Cue.MANIPULATION)) and not step.is_later


def convinces(case: Case, repair: Repair) -> bool:
    """An edit that merely makes two different equations the same shows nothing."""
    left, right = repair.sides
    if case.role == Role.CONSEQUENCE:
        copied = any({left, right} == {fact.left, fact.right} for fact in case.trial.used)
        return not copied or case.step.link.joint in ("implies", "iff")
    if any(fact.left == left and _alike(fact.right, right) for fact in case.trial.used):
        return False
    if case.role == Role.STATEMENT:
        return not _alike(left, right) and left.size + right.size >= 16
    return case.step.is_later or not _alike(left, right) or case.role == Role.IDENTITY


def _alike(one: Node, other: Node) -> bool:
    """Equal but for order, and for factors of 1 that an edit left behind."""

    def leaves(node: Node) -> list[tuple[str, str]]:
        return sorted(
            (part.kind, part.text) for part in tree.walk(node) if part.text and part not in (tree.ONE, tree.ZERO)
        )

    return leaves(one) == leaves(other)


def partial_failure_counts(case: Case) -> bool:
    """Whether a failure on part of the domain counts: only if the text states the domain and claims all of it."""
    assert case.trial.problem is not None
    stated = all(is_stated(case.trial.problem, name) for name in free_names(case.trial.problem))
    firm = all(fact.firm for fact in case.trial.used)
    return case.step.must_hold or (stated and firm and case.role == Role.IDENTITY)
