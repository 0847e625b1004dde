"""The worker jobs that ask SymPy about an expression: what a hover shows, and the series of a selection."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from slipcheck.checks.trials import attempt, imposing
from slipcheck.checks.witness import format_value
from slipcheck.decide.verdicts import decide
from slipcheck.document.account import Account, Guard, Judged
from slipcheck.document.passages import Passage
from slipcheck.document.step import try_reading
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.passage import unguarded
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UndecidedError, UndefinedError, UnreadableError
from slipcheck.expr.facts import Facts, head_name, is_atom
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.limits import LimitError
from slipcheck.lower.lowering import lower
from slipcheck.numeric.backends import BALLS, precision
from slipcheck.numeric.binders import new_point
from slipcheck.numeric.compare import BITS, compare, free_names, is_stated
from slipcheck.numeric.evaluate import Budget
from slipcheck.numeric.problem import Problem
from slipcheck.numeric.sampling import SIGN, Sample
from slipcheck.parse.links import Side, read_formula
from slipcheck.read.directives import KINDS, PROPERTIES
from slipcheck.read.reader import read_text
from slipcheck.read.readings import Lexicon, Reading
from slipcheck.services.questions.live import recalling
from slipcheck.settings import Options
from slipcheck.sources.items import Item, ItemKind
from slipcheck.symbolic import forms

Entry = tuple[str, str]
TITLES = {
    Kind.INTEGRAL: "Integral",
    Kind.SUM: "Sum",
    Kind.PRODUCT: "Product",
    Kind.LIMIT: "Limit",
    Kind.DERIVATIVE: "Derivative",
}
# The letter to expand in, likeliest first.
SMALL_LETTERS = (r"\epsilon", r"\varepsilon", "x", "z", "h", r"\delta", r"\theta", r"\beta", "t", "v", "u", "y")
TIMES = r" \times "
LARGEST_SIDE, LONGEST_TEXT, DIGITS = 200, 600, 10
FAILURES = (UnreadableError, UndecidedError, UndefinedError, LimitError, RecursionError)


def describe_at(
    passage: Passage, options: Options, item: int, offset: int, stalled: bytes = b"", guard: Guard = unguarded
) -> tuple[Entry, ...]:
    """Titles with their LaTeX, for the side of a formula that holds an offset into the item's text."""
    fold = partial(fold_passage, options=options, guard=guard, presume=recalling(stalled))
    judged, side = _claim_at(fold(passage), item, offset), _side_at(passage.items[item], offset)
    if side is None:
        return ()
    facts, lexicon = _context(passage, item, judged, fold)
    jobs: list[Callable[[], Iterator[Entry]]] = []
    if judged and judged.sides and judged.step.link.sign in words.EQUALS:
        if decide(judged.evidence).rule == "false-step":
            jobs.append(partial(_difference, judged.sides, facts))
    if (read := try_reading((side,), lexicon)) and read[0].size <= LARGEST_SIDE:
        operators = [part for part in tree.walk(read[0]) if part.kind in TITLES and part.text != "pattern"]
        under = [part for part in operators if part.start <= offset < part.end] or operators[:1]
        jobs += [partial(_closed_form, part, facts) for part in under[-1:]]
        jobs += [partial(_other_forms, read[0], facts)] * (not operators) + [partial(_value, read[0], facts)]
    entries: list[Entry] = []
    for number, job in enumerate(jobs):
        with guard(f"describe:{number}") as refusal, suppress(*FAILURES):
            entries += () if refusal else job()
    # A value that only repeats a closed form says nothing new.
    titles = {text: title for title, text in reversed(entries)}
    return tuple((title, text) for title, text in entries if titles[text] == title and len(text) <= LONGEST_TEXT)


def kind_of(
    passage: Passage,
    options: Options,
    item: int,
    offset: int,
    symbol: str,
    stalled: bytes = b"",
    guard: Guard = unguarded,
) -> str:
    """What the text or a directive has declared of a symbol, as typed, that still holds at an offset in an item."""
    fold = partial(fold_passage, options=options, guard=guard, presume=recalling(stalled))
    facts, lexicon = _context(passage, item, _claim_at(fold(passage), item, offset), fold)
    with suppress(*FAILURES):
        name = head_name(read_text(symbol, lexicon, passage.items[item].macros))
        known = lexicon.symbols[name]
        traits = known.traits - {"real"} if "integer" in known.traits else known.traits
        kinds = [word for word in (*PROPERTIES, "even", "odd", *KINDS) if word in traits]
        size = f", `{TIMES.join(known.shape)}`" if known.shape else ""
        variables = f" of `{', '.join(known.variables)}`" if known.variables else ""
        bounds = (f"`{fact}`" for fact in facts.conditions if name in fact.free)
        return ", ".join(filter(None, (" ".join(kinds) + variables + size if kinds else "", *bounds)))
    return ""


def series_of(
    passage: Passage, options: Options, item: int, start: int, end: int, stalled: bytes = b"", guard: Guard = unguarded
) -> str:
    """The selected expression's series about zero, if our own check verifies it as printed; otherwise nothing."""
    formula = passage.items[item]
    fold = partial(fold_passage, options=options, guard=guard, presume=recalling(stalled))
    facts, lexicon = _context(passage, item, _claim_at(fold(passage), item, start), fold)
    # A value that the variable has for now would leave nothing to expand.
    facts = replace(facts, definitions=tuple(fact for fact in facts.definitions if fact.right.free), conditions=())
    with guard("series") as refusal, suppress(*FAILURES):
        node = read_text(formula.text[start:end], lexicon, formula.macros)
        problem = lower((node, tree.ZERO), facts)
        names = sorted(free_names(problem), key=lambda name: ((*SMALL_LETTERS, name).index(name), name))
        if refusal or not names or node.size > LARGEST_SIDE or _has_antiderivative(node):
            return ""
        if (found := forms.series(problem.sides[0], names[0], problem.model)) and found != node:
            text = latex(found)
            return text if attempt(Reading((node, read_text(text, lexicon))), facts, Budget()).agrees else ""
    return ""


def _side_at(item: Item, offset: int) -> Side | None:
    """On a relation sign, the side after it."""
    if not item.is_formula:
        return None
    formula = read_formula(item._replace(prose=""))
    sides = {*formula.loose, *(side for link in formula.links for side in (link.left, link.right))}
    ordered = sorted((side for side in sides if side.run), key=lambda side: side.start)
    return next((side for side in ordered if offset < side.end), ordered[-1] if ordered else None)


def _claim_at(account: Account, item: int, offset: int) -> Judged | None:
    own = [judged for judged in account.judged if judged.item == item]
    return next((judged for judged in own if offset < judged.step.link.right.end), own[-1] if own else None)


def _context(
    passage: Passage, item: int, judged: Judged | None, fold: Callable[[Passage], Account]
) -> tuple[Facts, Lexicon]:
    if judged and judged.sides:
        return imposing(judged.step.facts), judged.step.lexicon
    # No claim holds the facts at this place, but the fold records those in force at each `expect`.
    formula = passage.items[item]
    asking = (Item(ItemKind.DIRECTIVE, "expect identity", formula.prose), formula._replace(prose=""))
    marks = tuple(mark for mark in passage.marks if mark[0] < item)
    probe = passage._replace(items=(*passage.items[:item], *asking), marks=marks)
    facts = fold(probe).facts_before.get(item, Facts())
    return imposing(facts), Lexicon(facts.symbols, facts.topics)


def _has_antiderivative(node: Node) -> bool:
    return any(not part.binds for part in tree.find(Kind.INTEGRAL, node))


def _titled(title: str, problem: Problem) -> str:
    """SymPy is told that a symbol with no stated domain is positive, so the title says so."""
    calls = {call.children[0].text for call in tree.find(Kind.CALL, *problem.sides)}
    names = sorted(name for name in free_names(problem) - calls - {SIGN} if not is_stated(problem, name))
    return f"{title}, for positive {', '.join(f'`{name}`' for name in names[:4])}" if names else title


def _contradicted(problem: Problem, form: forms.Form) -> bool:
    """SymPy has its own slips, so numbers have a say before its answer is shown."""
    with suppress(UndecidedError):
        own = replace(problem, sides=(problem.sides[0], form.node or problem.sides[0]))
        return form.node is not None and not compare(own, Budget()).witness.agrees
    return False


def _closed_form(node: Node, facts: Facts) -> Iterator[Entry]:
    if node.kind in tree.BINDERS:
        bound = node.children[1].text
        facts = replace(facts, definitions=tuple(fact for fact in facts.definitions if fact.name != bound))
    if node.kind == Kind.INTEGRAL and not node.binds and not _has_antiderivative(node.children[0]):
        problem = lower((node.children[0], tree.ZERO), facts)
        if form := forms.closed_form(node.rebuilt((problem.sides[0], node.children[1])), problem.model):
            yield _titled("Antiderivative", problem), form.text
    elif not _has_antiderivative(node):
        problem = lower((node, tree.ZERO), facts)
        if is_atom(node) and not problem.used:
            return
        if (form := forms.closed_form(problem.sides[0], problem.model)) and not _contradicted(problem, form):
            yield _titled(TITLES[node.kind], problem), form.text


def _other_forms(node: Node, facts: Facts) -> Iterator[Entry]:
    problem = lower((node, tree.ZERO), facts)
    if node.size > 1 and not is_atom(node) and Kind.UNIT not in node.kinds and SIGN not in free_names(problem):
        smooth = Kind.FUNCTION not in node.kinds and all(
            p.children[1].text.isdigit() for p in tree.find(Kind.POWER, node)
        )
        for title, form in forms.other_forms(problem.sides[0], problem.model).items():
            yield title if smooth else _titled(title, problem), form.text


def _difference(sides: tuple[Node, ...], facts: Facts) -> Iterator[Entry]:
    if any(Kind.UNIT in side.kinds for side in sides):
        return
    problem = lower(sides[:2], facts)
    title = "Left side minus right side" + ", differentiated" * any(map(_has_antiderivative, sides))
    if form := forms.difference(problem.sides[0], problem.sides[1], problem.model):
        yield title, form.text


def _value(node: Node, facts: Facts) -> Iterator[Entry]:
    problem = lower((node, tree.ZERO), facts)
    if (
        free_names(problem)
        or tree.unsigned(node).kind == Kind.NUMBER
        or not node.kinds.isdisjoint((Kind.UNIT, Kind.MATRIX))
    ):
        return
    if not _has_antiderivative(node):
        with precision(BALLS, BITS):
            value = new_point(BALLS, problem.model, Sample(0, "unit"), Budget()).scalar(problem.sides[0])
            if BALLS.radius(value) < max(BALLS.magnitude(value) - 36, -60):
                yield "Value", format_value(value, DIGITS)
