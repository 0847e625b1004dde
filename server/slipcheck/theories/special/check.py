"""Reading a formula as a handbook would mean it. That can verify the formula, and never speaks against it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, zip_longest

from slipcheck.checks.trials import Trial, attempt, imposing, model_options
from slipcheck.checks.values import equality, rounding
from slipcheck.document.step import Sides, Step, try_reading
from slipcheck.evidence import Evidence, remark, untested
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UnreadableError
from slipcheck.expr.facts import Facts, head_name, symbols_behind
from slipcheck.expr.tree import Kind
from slipcheck.lower.lowering import Options
from slipcheck.numeric.evaluate import Budget
from slipcheck.parse.links import Link
from slipcheck.parse.pieces import descend, letters_in
from slipcheck.read.applications import function_name
from slipcheck.read.readings import Lexicon, Meaning, Reading
from slipcheck.theories.special import asymptotic
from slipcheck.theories.special.letters import DISTORTING, GUESSING, NAMES, meanings_of, use_of
from slipcheck.theories.special.notation import has_general_term, needs_a_guess
from slipcheck.theories.special.ranges import BESIDE, Ranges, in_sentence, is_cartesian, stated_beside, with_ranges
from slipcheck.theories.special.rewriting import computable

# A handbook's formula has none of these, and few symbols.
FOREIGN = frozenset(
    {Kind.OPAQUE, Kind.UNIT, Kind.MATRIX, Kind.KET, Kind.TENSOR, Kind.NABLA, Kind.COMMUTATOR, Kind.DIFFERENTIAL}
)
MOST_SYMBOLS, MOST_READINGS, TELLING_DIGITS, LARGEST_TRIFLE = 6, 8, 4, 8
ANY_FUNCTION = frozenset("fgwFGK")
POINTS = frozenset(map(tuple, ("xy", "xt", "xyz", "xyt", "xyzt")))
SPECIAL_NAMES = frozenset(["erf", "erfc", "erfi", "Ei", "Ein", "Si", "si", "Ci", "Cin", "Shi", "Chi", "li", "Ai", "Bi"])


def makes_claim(link: Link, lexicon: Lexicon) -> bool:
    return asymptotic.is_series(link) and _has_special_function(link)


def examine(step: Step) -> Evidence | None:
    link, is_asymptotic = step.link, makes_claim(step.link, step.lexicon)
    if link.left.error or link.right.error or not (is_asymptotic or link.sign in words.EQUALS | words.APPROXIMATES):
        return None
    has_ranges = (BESIDE.match(step.formula.text, link.right.end) or in_sentence(step)) and any(stated_beside(step))
    if not (is_asymptotic or has_ranges or _has_handbook_notation(step) or _is_split(step)):
        return None
    guess, ranges, budget, failed = _under(step, GUESSING), stated_beside(step), step.budget(), []
    for trial in _trials(guess, ranges, budget):
        is_rounded = not trial.agrees and _is_rounded(step, trial, budget)
        if (trial.agrees or is_rounded) and _is_supported(step, trial):
            found = equality.agreement(guess, trial, budget, remark("rounded") if is_rounded else None)
            if is_asymptotic and found.holds:
                return found._replace(found=remark("asymptotic-series"))
            return _still_defining(step, found) if trial.agrees else found
        failed.append(trial)
    return untested(remark("unconfirmed-series")) if is_asymptotic else _lost_value(step, failed, ranges)


def _has_special_function(link: Link) -> bool:
    pieces = (pair for run in descend(link.left.run) for pair in zip_longest(run, run[1:]))
    return any(
        piece.text == r"\Gamma" or function_name(piece) in SPECIAL_NAMES or (following and use_of(piece, following))
        for piece, following in pieces
    )


def _attempt(step: Step, reading: Reading[Sides], facts: Facts, budget: Budget, options: Options) -> Trial:
    sides = asymptotic.as_expansion(reading.value) if step.link.sign == asymptotic.SIGN else reading.value
    trial = attempt(reading._replace(value=tuple(map(computable, sides))), facts, budget, options)
    return replace(trial, reading=reading)


def _under(step: Step, *topics: str) -> Step:
    """Complex analysis takes the arccot of `z` to be odd."""
    odd = ["odd arccot"] * ("z" in step.quote(step.link.left.start, step.link.right.end))
    return replace(step, lexicon=replace(step.lexicon, topics=step.lexicon.topics.union(topics, odd)))


def _has_handbook_notation(step: Step) -> bool:
    sides, found = (step.link.left.run, step.link.right.run), False
    defined = {fact.name for fact in step.facts.definitions}
    # A function that is summed or integrated on both sides is any function, and guessing at it is slow.
    if all(any(own.is_sign((r"\int", r"\sum")) for own in side) for side in sides):
        defined |= letters_in(sides[0]) & letters_in(sides[1]) & ANY_FUNCTION
    for run in descend(step.link.left.run + step.link.right.run):
        found = found or has_general_term(run)
        for piece, following in zip_longest(run, run[1:]):
            if piece.kind in ("unknown", "quantity") or piece.text in (r"\nabla", r"\vec", r"\hat", r"\hbar"):
                return False
            if found or piece.kind in ("sign", "number"):
                continue
            use = None if piece.text in defined else use_of(piece, following)
            found = bool(use and meanings_of(use, {GUESSING})) or needs_a_guess(piece, following)
    return found


def _is_split(step: Step) -> bool:
    sides = try_reading((step.link.left, step.link.right), step.lexicon)
    return sides is not None and sides[0].free == {"z"} and is_cartesian(sides, step.facts)


def _trials(step: Step, ranges: Ranges, budget: Budget) -> Iterator[Trial]:
    try:
        first = step.sides
    except UnreadableError:
        return
    if not _is_explicit(step, first):
        return
    likely = (own for own in step.readings() if own.supported and _is_explicit(step, own.value))
    plain = (
        own for own in likely if all(answer.meaning != Meaning.VARIABLE for answer in own.answers) or own.value == first
    )
    for reading in islice(plain, MOST_READINGS):
        facts = with_ranges(step.facts, ranges, reading.value)
        for options in model_options(step, reading.value):
            if budget.work > 0 and not options.free_dependence:
                yield _attempt(step, reading, facts, budget, options)


def _is_explicit(step: Step, sides: Sides) -> bool:
    """Whether all of it is known: a guess about one letter is no help beside an unknown function."""
    defined = {fact.name for fact in step.facts.definitions}
    if any(not side.kinds.isdisjoint(FOREIGN) for side in sides):
        return False
    names = symbols_behind(step.facts, sides[0].free | sides[1].free)
    calls = {call.children[0].text for call in tree.find(Kind.CALL, *sides)}
    members = (part for part in tree.find(Kind.SYMBOL, *sides) if any(index.free for index in part.children))
    if any(part.text not in defined for part in members) or not calls <= defined:
        return False
    return len(names) <= MOST_SYMBOLS and not any(map(words.is_bold, names))


def _is_rounded(step: Step, trial: Trial, budget: Budget) -> bool:
    sides, approximate = trial.reading.value, step.link.sign in words.APPROXIMATES
    if sides[0].free or sides[1].free or not any(map(rounding.is_decimal, tree.walk(*sides))):
        return False
    miss = rounding.measure_miss(trial, sides, approximate, budget)
    return miss is not None and rounding.is_rounded(miss, approximate)


def _is_supported(step: Step, trial: Trial) -> bool:
    """A guess is borne out by a formula that says much, and that would be false of a look-alike function."""
    sides = trial.reading.value
    if any(reading.value == sides and reading.supported for reading in _readings(step)):
        # No letter was guessed at, so only what stands beside the formula is new.
        return _has_functions(sides)
    twins = (own for own in _readings(_under(step, GUESSING, DISTORTING)) if own.answers == trial.reading.answers)
    twin = next(twins, None)
    if twin is None or twin.value == sides:
        return twin is not None
    return (
        _says_much(trial.reading)
        and not _is_everyday(step)
        and not _attempt(step, twin, trial.facts, step.budget(), trial.options).agrees
    )


def _readings(step: Step) -> tuple[Reading[Sides], ...]:
    try:
        return step.readings()
    except UnreadableError:
        return ()


def _has_functions(sides: Sides) -> bool:
    return any(side.kinds & {Kind.FUNCTION, Kind.SUM, Kind.PRODUCT, Kind.INTEGRAL} for side in sides)


def _is_everyday(step: Step) -> bool:
    """`f'(x) = -g(x)` and `f(0) = g(0)` are true of the auxiliary functions, but are seldom said of them."""
    sides = try_reading((step.link.left, step.link.right), step.lexicon)
    is_trifle = sides and sides[0].size + sides[1].size <= LARGEST_TRIFLE and tree.PI not in tree.walk(*sides)
    is_general = sides and is_trifle and not ANY_FUNCTION.isdisjoint(sides[0].free | sides[1].free)
    return bool(is_general or (sides and _relates_fields(sides)))


def _relates_fields(sides: Sides) -> bool:
    """Plain algebra in functions of one point, such as `P(x, y)` and `Q(x, y)`, which have no parameter."""
    points = {tuple(own.text for own in call.children[1:]) for call in tree.find(Kind.CALL, *sides)}
    return len(points) == 1 and points <= POINTS and not _has_functions(sides)


def _says_much(reading: Reading[Sides]) -> bool:
    """`w(0) = 1`, `P_n(1) = 1` and `\\gamma = 0.6` are true of many things."""
    sides, parts = reading.value, list(tree.walk(*reading.value))
    decimals = (len(part.text.rstrip(".").partition(".")[2]) for part in parts if part.kind == Kind.NUMBER)
    names = {part.text for part in parts if part.kind == Kind.FUNCTION} - {"abs"}
    kinds = sides[0].kinds | sides[1].kinds
    return (
        max(decimals, default=0) >= TELLING_DIGITS
        or max(len(names), sum(answer.meaning in NAMES for answer in reading.answers)) > 1
        or tree.PI in parts
        or not kinds.isdisjoint((Kind.INTEGRAL, Kind.SUM, Kind.PRODUCT))
        or (Kind.LIMIT in kinds and any(side.kind == Kind.DIVIDE and not side.free for side in sides))
        or len(parts) > LARGEST_TRIFLE * (1 if all(side.free and side.size > 1 for side in sides) else 3)
    )


def _still_defining(step: Step, found: Evidence) -> Evidence:
    """Where the formula is also the text's own definition of the letter, later steps go on using it."""
    left = try_reading((step.link.left,), step.lexicon)
    name = head_name(left[0]) if left and not step.is_later else ""
    is_new = name and not any(name in fact.free for fact in (*step.facts.definitions, *step.facts.equations))
    return found._replace(premise=remark("defines", name)) if is_new and found.holds else found


def _lost_value(step: Step, failed: list[Trial], ranges: Ranges) -> Evidence | None:
    """The usual check would pass a formula that fails only at the first listed value, or on one side of a cut."""
    trial = failed[0] if failed else None
    if not (trial and trial.comparison and ranges.conditions and _has_functions(trial.reading.value)):
        return None
    if (
        any(own.agrees for own in failed)
        or try_reading((step.link.left, step.link.right), step.lexicon) != trial.reading.value
    ):
        return None
    usual = imposing(step.facts)
    return untested(remark("fails-on-listed-values")) if attempt(trial.reading, usual, step.budget()).agrees else None
