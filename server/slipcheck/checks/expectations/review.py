"""The `expect` directives: each is read, set against the next formula, and reported as a claim of its own."""

import difflib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from slipcheck.checks.demands import other_readings, undecided
from slipcheck.checks.expectations import dynamics, symmetry
from slipcheck.checks.expectations.matrix_properties import PROPERTIES, has_properties
from slipcheck.checks.expectations.subject import Subject, budget_for, expectations_in, subject_of
from slipcheck.checks.expectations.tables import TableError, load_text, read_table
from slipcheck.checks.expectations.trajectory import conserved_along
from slipcheck.document.account import Account, Review
from slipcheck.document.step import Sides
from slipcheck.evidence import Evidence, Mark, Result, remark
from slipcheck.expr.errors import TOO_DEEP, Obstacle, UndecidedError, UndefinedError, UnreadableError, obstacle_of
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import Kind
from slipcheck.findings import Label, Span
from slipcheck.limits import LimitError
from slipcheck.numeric.evaluate import Budget
from slipcheck.prose.sentences import REFERENCE
from slipcheck.read.directives import DirectiveError, known_word, read_expression, read_mathematics, split_list
from slipcheck.read.reader import readings
from slipcheck.read.unknown_macros import unknown_macro
from slipcheck.sources.reading import UnreadableFileError

ARROW = re.compile(r"\\(?:to|rightarrow|longrightarrow|mapsto)(?![a-zA-Z])|->|→|↦")
USUAL_TOLERANCE = 1e-6
# These are judged elsewhere.
OTHER_WORDS = ("identity", "matches")
SYNONYMS = {"skewsymmetric": "antisymmetric", "skewhermitian": "antihermitian", "selfadjoint": "hermitian"}


@dataclass(frozen=True)
class Request:
    """One directive, with the formula that it speaks of."""

    account: Account
    item: int
    word: str
    rest: str
    subject: Subject
    review: Review


@dataclass(frozen=True)
class Expectation:
    """The test gets one reading of the subject, followed by that of each of the directive's `expressions`."""

    test: Callable[[Sides, Facts, Budget], Evidence]
    expressions: tuple[str, ...] = ()
    constrained: bool = False  # it may rest on a stated equation, such as `a^2 + b^2 = 1`


def review(account: Account) -> Review:
    result = Review()
    for item, text in expectations_in(account):
        evidence = judge_expectation(account, item, text, None, result)
        if isinstance(evidence, str):
            result.problems.append(Label(Span(0, len(account.passage.items[item].text), item), evidence))
        elif evidence:
            result.expectations[item] = evidence
    return result


def judge_expectation(
    account: Account, item: int, text: str, subject: Subject | None, result: Review
) -> Evidence | str | None:
    """The evidence, or what is wrong with the directive. Its subject is the next formula, unless another is given."""
    word, rest = re.findall(r"([a-zA-Z-]*)(.*)", text.replace("$", " ").strip(), re.DOTALL)[0]
    try:
        if (word := _known_word(word, rest)) in OTHER_WORDS:
            return None
        request = Request(account, item, word, rest.strip(), subject or subject_of(account, item), result)
        with account.guard(f"expect:{item}") as refusal:
            return undecided(Obstacle(refusal)) if refusal else _judge_or_report(request)
    except DirectiveError as error:
        return str(error)


def _known_word(word: str, rest: str) -> str:
    if not word:
        raise DirectiveError(f"`expect` needs one of {', '.join((*READERS, *OTHER_WORDS))}")
    if word.lower() == "identity" and (word != "identity" or rest.strip()):
        raise DirectiveError("write `expect identity` in lower case, with nothing after it")
    return known_word(_plain(word), (*READERS, *OTHER_WORDS), "expectation")


def _plain(word: str) -> str:
    word = word.lower().replace("-", "")
    return SYNONYMS.get(word, word)


def _judge_or_report(request: Request) -> Evidence | str:
    """The evidence, or what is wrong with the directive."""
    try:
        evidence = _judge(request, READERS[request.word](request))
    except DirectiveError as error:
        return str(error)
    except (UndecidedError, UndefinedError, UnreadableError, LimitError) as error:
        evidence = undecided(obstacle_of(error))
    except RecursionError:
        evidence = undecided(TOO_DEEP)
    if evidence.result == Result.FAILS and (unknown := unknown_macro(request.subject.side.run, is_strict=True)):
        evidence = undecided(Obstacle(unknown))
    return evidence._replace(marks=(Mark(request.subject.span, remark("subject")),))


def _judge(request: Request, expectation: Expectation) -> Evidence:
    """It holds if it does under one supported reading, and fails if it does under all, with each stated equation."""
    subject, budget = request.subject, budget_for(request.account)
    directive = request.account.passage.items[request.item]
    for text in expectation.expressions:
        read_expression(text, directive, subject.lexicon)
    if subject.side.error or subject.side.hedged:
        return undecided(Obstacle(subject.side.error) if subject.side.error else remark("hedged-formula"))
    runs = [subject.side.run, *(read_mathematics(text, directive).loose[0].run for text in expectation.expressions)]
    found = list(readings(runs, subject.lexicon))
    first = found[0]
    plain, *constrained = _fact_choices(subject.facts, first.value, expectation.constrained)
    evidence = expectation.test(first.value, plain, budget)
    attempts = [(first, facts) for facts in constrained] + [(own, plain) for own in other_readings(found)]
    for reading, facts in attempts if not evidence.holds else ():
        try:
            other = expectation.test(reading.value, facts, budget)
        except (UndecidedError, UndefinedError, LimitError):
            continue
        if other.holds and _is_plausible(first.value, reading.value):
            return other if reading.supported else undecided(remark("unusual-reading"))
    return evidence


def _is_plausible(first: Sides, other: Sides) -> bool:
    """A reading that hides part of the formula in an unknown function cannot be what makes it pass."""
    return Kind.CALL in first[0].kinds or Kind.CALL not in other[0].kinds


def _fact_choices(facts: Facts, sides: Sides, constrained: bool) -> Iterator[Facts]:
    yield replace(facts, equations=())
    names = frozenset().union(*(side.free for side in sides))
    usable = [fact for fact in facts.equations if constrained and fact.free <= names and fact.firm]
    yield from (replace(facts, equations=(fact,)) for fact in usable[:3])
    if len(usable) > 1:
        yield replace(facts, equations=tuple(usable[:3]))


def _parts(request: Request, pattern: str, usage: str) -> tuple[str, ...]:
    """The groups of a pattern that the directive must match. A near miss of one of its words is named."""
    if found := re.fullmatch(pattern, request.rest, re.DOTALL):
        return found.groups("")
    wanted = set(re.findall(r"(?<![\\\w])[a-z]{2,}\b", usage)) - {request.word}
    typed = set(re.findall(r"(?<![\\\w{:])[a-zA-Z]{2,}\b", request.rest))
    for word in sorted(typed - wanted):
        if near := difflib.get_close_matches(word.lower(), sorted(wanted - typed), 1, 0.5):
            raise DirectiveError(f"unknown word `{word}`; did you mean `{near[0]}`, as in `expect {usage}`?")
    raise DirectiveError(f"cannot read this `expect {request.word}`; write it like `expect {usage}`")


def _variables(request: Request, text: str) -> tuple[str, ...]:
    names = tuple(split_list(re.sub(r",?(?<!\s)\s++and\s+", ",", text)))
    for name in names:
        node = read_expression(name, request.account.passage.items[request.item], request.subject.lexicon)
        if node.kind not in (Kind.SYMBOL, Kind.DERIVATIVE, Kind.CALL):
            raise DirectiveError(f"`{name}` is not a variable")
    if len(set(names)) < len(names):
        raise DirectiveError(f"a variable is named twice in `{text}`")
    return names


def _limit(request: Request) -> Expectation:
    usage = r"limit 1 as x \to 0"
    value, variable, point = _parts(request, rf"(.+?)\s+as\s+(.+?)(?:{ARROW.pattern})(.+)", usage)
    if len(_variables(request, variable)) > 1 or ARROW.search(point):
        raise DirectiveError(f"a limit is taken in one variable, as in `expect {usage}`")
    approach = rf"\lim_{{{variable} \to {point}}} 1"
    read_expression(
        re.sub(r"\^\s*\{?[+-]\}?\s*$", "", point), request.account.passage.items[request.item], request.subject.lexicon
    )

    def test(sides: Sides, facts: Facts, budget: Budget) -> Evidence:
        if sides[2].kind != Kind.LIMIT:
            raise DirectiveError(f"cannot read `{point.strip()}` as the point of a limit")
        return symmetry.limit(sides[0], facts, sides[1], sides[2], budget)

    return Expectation(test, (value, approach))


def _parity(request: Request) -> Expectation:
    names = _variables(request, _parts(request, r"in\s+(.+)", f"{request.word} in x")[0])
    return Expectation(
        lambda sides, facts, budget: symmetry.parity(sides[0], facts, request.word, [*sides[1:]], budget), names
    )


def _homogeneous(request: Request) -> Expectation:
    degree, names = _parts(request, r"(?:of\s+degree\s+(.+?)\s+)?in\s+(.+)", "homogeneous of degree 2 in x, y")

    def test(sides: Sides, facts: Facts, budget: Budget) -> Evidence:
        return symmetry.homogeneity(sides[0], facts, sides[1] if degree else None, [*sides[2:]], budget)

    return Expectation(test, (degree or "0", *_variables(request, names)))


def _invariant(request: Request) -> Expectation:
    usage = r"invariant under x \to -x, t \to t + a"
    pairs = [ARROW.split(part) for part in split_list(_parts(request, r"under\s+(.+)", usage)[0])]
    if any(len(pair) != 2 for pair in pairs):
        raise DirectiveError(f"state the substitution for each variable, as in `expect {usage}`")
    old = _variables(request, ", ".join(pair[0] for pair in pairs))

    def test(sides: Sides, facts: Facts, budget: Budget) -> Evidence:
        changes = dict(zip(sides[1 : 1 + len(old)], sides[1 + len(old) :], strict=True))
        return symmetry.invariance(sides[0], facts, changes, budget)

    return Expectation(test, (*old, *(pair[1] for pair in pairs)), constrained=True)


def _labels(request: Request, text: str, usage: str) -> list[str]:
    labels = [name.strip() for names in REFERENCE.findall(text) for name in names.split(",")]
    if not labels or re.sub(r"\band\b|[\s,()~.]", "", REFERENCE.sub("", text)):
        raise DirectiveError(f"cite the equation by its label, as in `expect {usage}`")
    known = [label for formula in request.account.formulas.values() for label in formula.labels]
    for label in labels:
        if label not in known:
            nearest = "".join(f"; did you mean `{own}`?" for own in difflib.get_close_matches(label, known, 1))
            raise DirectiveError(f"no equation has the label `{label}`{nearest}")
    return labels


def _solves(request: Request) -> Expectation:
    account, subject = request.account, request.subject
    labels = _labels(request, request.rest, r"solves \eqref{eq:heat}")
    if not set(labels).isdisjoint(account.formulas[subject.item].labels):
        raise DirectiveError("the label is that of the solution itself; cite the differential equation")
    stated = dynamics.cited_facts(account, labels, subject.lexicon)
    return Expectation(lambda sides, facts, budget: dynamics.solves(sides[0], facts, account, subject, stated, budget))


def _conserved(request: Request) -> Expectation:
    usage = r"conserved under \eqref{eq:motion}` or `expect conserved along orbit.csv within 1e-6"
    how, rest = _parts(request, r"(under|along)\s+(.+)", usage)
    if how == "along":
        return _along(request, rest)
    labels = _labels(request, rest, r"conserved under \eqref{eq:motion}")
    stated = dynamics.cited_facts(request.account, labels, request.subject.lexicon)
    return Expectation(lambda sides, facts, budget: dynamics.conserved_under(sides[0], facts, stated, budget))


def _along(request: Request, text: str) -> Expectation:
    pattern = r"(\S+|\".+\"|.+\.\w+)(?:\s+within\s+(.+))?"
    name, within = _parts(replace(request, rest=text), pattern, "conserved along orbit.csv within 1e-6")
    name, tolerance = name.strip('"'), _tolerance(within) if within else USUAL_TOLERANCE
    request.review.cacheable = False
    try:
        table = read_table(load_text(Path(request.account.passage.folder), name))
    except UnreadableFileError as error:
        raise DirectiveError(f"cannot read `{name}`: {error}") from None
    except TableError as error:
        raise UndecidedError(f"cannot use `{name}`: {error}") from None

    def test(sides: Sides, facts: Facts, budget: Budget) -> Evidence:
        try:
            return conserved_along(sides[0], facts, table, tolerance, budget)
        except TableError as error:
            raise UndecidedError(f"cannot use `{name}`: {error}") from None

    return Expectation(test)


def _tolerance(text: str) -> float:
    plain = re.sub(r"^10\^", "1e", re.sub(r"[\s{}]", "", text))
    try:
        tolerance = float(re.sub(r"\\(?:times|cdot)10\^", "e", plain))
    except ValueError:
        tolerance = -1
    if not 0 <= tolerance < float("inf"):
        raise DirectiveError(f"`{text}` is not a tolerance; write a positive number such as `1e-6`")
    return tolerance


def _matrix(request: Request) -> Expectation:
    typed = [word for word in re.split(r"[\s,]+", request.rest) if word not in ("", "and")]
    names = [request.word, *(known_word(_plain(word), PROPERTIES, "matrix property") for word in typed)]
    return Expectation(lambda sides, facts, budget: has_properties(sides[0], facts, names, budget), constrained=True)


READERS: dict[str, Callable[[Request], Expectation]] = {
    "limit": _limit,
    "even": _parity,
    "odd": _parity,
    "homogeneous": _homogeneous,
    "invariant": _invariant,
    "solves": _solves,
    "conserved": _conserved,
    **dict.fromkeys(PROPERTIES, _matrix),
}
