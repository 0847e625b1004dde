"""Judging a passage in document order. Which equations are facts is known only after judging them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from slipcheck.analysis.scope import RETRACTED_KEPT, Scope, signatures
from slipcheck.checks.account import Account, Guard, Judged
from slipcheck.checks.judge import judge
from slipcheck.checks.step import Judgement, Sides, Step, given, inconclusive, try_reading
from slipcheck.claims import cues, directives
from slipcheck.claims.cues import Cue
from slipcheck.claims.declarations import declared_in_prose, membership
from slipcheck.claims.directives import DirectiveError
from slipcheck.claims.facts import Fact, Facts, Trait, head_name, is_atom
from slipcheck.claims.links import NO_LEFT_SIDE, Formula, Link, Side, read_formula
from slipcheck.claims.passages import REFERENCE, Passage
from slipcheck.claims.prose import read_prose
from slipcheck.findings import Label, Span
from slipcheck.numeric.domains import contradicts
from slipcheck.results import Verdict
from slipcheck.settings import Options
from slipcheck.syntax import tree
from slipcheck.syntax import vocabulary as words
from slipcheck.syntax.pieces import letters_in
from slipcheck.syntax.readings import Lexicon
from slipcheck.syntax.tree import Kind
from slipcheck.tex.items import Item, ItemKind

# Localization takes some steps on trust, so that it can ask about them in pools.
Presume = Callable[[str, Step], Judgement | None]
TRAILING_CLAUSE = re.compile(r"\b(?:where|with|for|if|when|provided|wobei|mit|für|où|avec|pour)\b|ただし|ここで")
CONSTANT_LETTERS = {tree.EULER: "e", tree.IMAGINARY: "i"}
EQUATIONS = words.EQUALS | words.DEFINES | words.APPROXIMATES | {words.DEMANDED}


@dataclass
class Chain:
    """What the links so far say about the chain that they belong to."""

    head: tree.Node | None = None  # its first side, while only equals signs have followed
    variables: tuple[str, ...] = ()
    last: Side | None = None


@dataclass
class Fold:
    account: Account
    declared: dict[int, list[Trait]]
    scope: Scope
    presume: Presume
    standing: Scope = field(default_factory=Scope)  # from directives
    lists: list[Scope] = field(default_factory=list)  # the scope at the start of each open list
    outer: Scope | None = None  # the kinds that held before the open example
    environments: list[str] = field(default_factory=list)
    list_cues: list[frozenset[Cue]] = field(default_factory=list)
    exercise_cues: frozenset[Cue] = frozenset()
    chain: Chain = field(default_factory=Chain)
    derivation: int = 0
    must_hold: bool = False


def fold_passage(
    passage: Passage, options: Options, guard: Guard, presume: Presume = lambda key, step: None
) -> Account:
    items = passage.items
    formulas = {index: read_formula(item._replace(prose="")) for index, item in enumerate(items) if item.is_formula}
    account = Account(passage, options, guard, read_prose(items), formulas)
    inline = {index: formula for index, formula in formulas.items() if items[index].kind == ItemKind.INLINE}
    fold = Fold(account, declared_in_prose(account.prose, inline), Scope(topics=passage.topics), presume)
    for index, item in enumerate(items):
        fold.scope.topics |= cues.find_topics(item.prose)
        if index < passage.cited:
            _label_only(fold, index)
        elif item.kind == ItemKind.BOUNDARY:
            _boundary(fold, index, item.text)
        elif item.kind == ItemKind.DIRECTIVE:
            _directive(fold, index, item)
        else:
            _formula(fold, index)
    return account


def _label_only(fold: Fold, index: int) -> None:
    links = fold.account.formulas[index].links
    for link in links:
        head = next(other for other in links if other.chain == link.chain)
        if link.sign in EQUATIONS and (sides := try_reading((head.left, link.right), Lexicon())):
            _label(fold, index, link, Fact("=", *sides, firm=link.sign not in words.APPROXIMATES, age=index))


def _label(fold: Fold, index: int, link: Link, fact: Fact) -> None:
    formula, labelled = fold.account.formulas[index], fold.account.labelled
    # One label over a system stands for all of its equations.
    for label in (
        formula.labels if len(formula.labels) == 1 and (link.joint == "system" or not link.label) else [link.label]
    ):
        same = [old for old in labelled.get(label, ()) if old.age == index and old.left != fact.left]
        labelled[label] = (*same, fact)


def _boundary(fold: Fold, index: int, text: str) -> None:
    edge, _, name = text.partition(" ")
    is_list, is_exercise = cues.LIST_ENVIRONMENT.fullmatch(name), cues.EXERCISE_ENVIRONMENT.fullmatch(name)
    if edge == "begin":
        fold.environments.append(name)
    elif edge == "end" and name in fold.environments:
        del fold.environments[len(fold.environments) - 1 - fold.environments[::-1].index(name) :]
    if is_list and edge == "begin":
        fold.lists.append(fold.scope.copy())
        fold.list_cues.append(fold.account.prose.cues(index) & {Cue.EXERCISE, Cue.MISTAKE})
    elif fold.lists and (text == "item" or is_list):
        fold.scope = replace(fold.lists[-1].copy(), topics=fold.scope.topics, previous=None, passing=[])
        fold.account.resets.append(index)
        if is_list:
            fold.lists.pop(), fold.list_cues.pop()
    elif (
        text in ("section", "paragraph", "item")
        or cues.FRESH_ENVIRONMENT.fullmatch(name)
        or (is_exercise and edge == "begin")
    ):
        _start_afresh(fold, index, keeps_domains="proof" in name or (edge == "end" and "example" not in name))
    elif cues.ANSWER_ENVIRONMENT.fullmatch(name):
        fold.scope.previous = None
    fold.chain = Chain()


def _start_afresh(fold: Fold, index: int, keeps_domains: bool) -> None:
    """Equations and values expire. Kinds last, and a theorem's conditions still hold in its proof."""
    old = fold.scope
    arrays = {
        name: kept
        for name, own in old.traits.items()
        if (
            kept := frozenset(
                t for t in own if t.trait in ("matrix", "vector", "operator") and name not in old.definitions
            )
        )
    }
    topics = old.topics if keeps_domains else old.topics - cues.PASSING_TOPICS
    fold.scope = Scope(traits=dict(old.traits) if keeps_domains else arrays, topics=topics)
    fold.scope.conditions = list(old.conditions) if keeps_domains else []
    fold.exercise_cues = frozenset()
    fold.account.resets.append(index)


def _directive(fold: Fold, index: int, item: Item) -> None:
    account, standing = fold.account, fold.standing
    try:
        name, rest = directives.split_directive(item.text)
        account.directives.append((index, name, rest))
        lexicon = _lexicon(fold, set(re.findall(r"\\[a-zA-Z]+|[a-zA-Z]", rest)))
        if (index, "unused", 0, 0) in account.passage.marks or (
            name == "expect" and not any(at > index for at in account.formulas)
        ):
            raise DirectiveError(f"no formula follows `{name}`")
        if name in ("assume", "let"):
            stated = (directives.read_assume if name == "assume" else directives.read_relations)(rest, item, lexicon)
            conditions = [fact for fact in stated.facts if fact.sign != "="]
            if symbol := contradicts(conditions):
                raise DirectiveError(f"no value of `{symbol}` satisfies these assumptions")
            standing.declare(stated.traits)
            standing.topics |= frozenset(stated.topics)
            for fact in (replace(fact, age=index) for fact in stated.facts):
                if fact.sign == "=":
                    standing.learn(fact)
                elif contradicts([*standing.conditions, fact]):
                    standing.assume(fact, index)
                else:
                    standing.conditions.append(fact)
        elif name == "expect":
            fold.must_hold |= rest == "identity"
            following = min(at for at in account.formulas if at > index)
            names = {letter for link in account.formulas[following].links for letter in _letters(link)}
            everything = frozenset(names).union(*(fact.free for fact in fold.scope.everything + standing.everything))
            account.facts_before[index] = fold.scope.facts_for(
                everything | {*fold.scope.traits, *standing.traits}, index, account.prose, standing
            )
        elif name in ("off", "on") and rest and not rest.startswith(("-", "(", ":")):
            raise DirectiveError(f"`{name}` takes nothing after it")
    except DirectiveError as error:
        account.problems.append(Label(Span(0, len(item.text), index), str(error)))


def _letters(link: Link) -> set[str]:
    return letters_in(link.left.run + link.right.run)


def _lexicon(fold: Fold, letters: set[str], variables: tuple[str, ...] = ()) -> Lexicon:
    traits = fold.scope.all_traits({words.core_letter(letter) for letter in letters}, fold.standing)
    return Facts(traits=traits, topics=fold.scope.topics | fold.standing.topics).lexicon(variables)


def _formula(fold: Fold, index: int) -> None:
    account, scope = fold.account, fold.scope
    item, formula = account.passage.items[index], account.formulas[index]
    marks = [mark[1:] for mark in account.passage.marks if mark[0] == index]
    must_hold, fold.must_hold = fold.must_hold, False
    if any(word == "off" for word, _, _ in marks):
        return
    if formula.refusal:
        account.problems.append(Label(Span(0, 1, index), formula.refusal))
    if cues.RING.search(item.text):
        scope.topics |= {"other algebra"}
    scope.expire(index, account.prose)
    scope.declare(fold.declared.get(index, ()))
    for side in formula.loose if item.kind == ItemKind.INLINE and not formula.links else ():
        if len(side.run) == 2 and (read := try_reading((side,), Lexicon())):
            scope.declare(signatures(read))
    if not formula.links:
        fold.chain = Chain(last=formula.loose[-1]) if len(formula.loose) == 1 else Chain()
        return
    _look_ahead(fold, index)
    around = _cues_at(fold, index)
    chains: dict[int, Chain] = {}
    verified = False
    for at, link in enumerate(formula.links):
        continued = at == 0 and link.left.error == NO_LEFT_SIDE and fold.chain.last is not None and len(item.prose) < 80
        if continued and fold.chain.last:
            link = replace(link, left=fold.chain.last)
            chains[link.chain] = fold.chain
        elif link.position == 0:
            chains[link.chain] = Chain()
            follows = link.joint in ("implies", "iff", "row", "or", "note", "beside") or (
                at == 0 and Cue.MANIPULATION in around
            )
            fold.derivation += not follows
        fold.chain = chains.setdefault(link.chain, Chain())
        if link.is_claim:
            covering = {word for word, start, end in marks if start <= link.start < end}
            judged = _claim(fold, index, at, link, around, covering, continued, must_hold, verified)
            verified = judged.judgement.outcome.verdict == Verdict.VERIFIED
        else:
            _loose_relation(fold, index, link, around)
        fold.chain.last = link.right


def _cues_at(fold: Fold, index: int) -> frozenset[Cue]:
    found = fold.account.prose.cues(index).union(*fold.list_cues)
    posed = [
        bool(cues.EXERCISE_ENVIRONMENT.fullmatch(name))
        for name in fold.environments
        if cues.EXERCISE_ENVIRONMENT.fullmatch(name) or cues.ANSWER_ENVIRONMENT.fullmatch(name)
    ]
    return found | {Cue.EXERCISE} if posed and posed[-1] else found


def _look_ahead(fold: Fold, index: int) -> None:
    """Conditions and "where" clauses that are printed after a formula hold for it too."""
    account, prose = fold.account, fold.account.prose
    own, end = account.formulas[index], prose.sentence(index)[1]
    trailing = [
        (index, link)
        for link in own.links
        if link.joint in ("note", "beside") and link.position == 0 or link.joint == "note"
    ]
    trailing = [(at, link) for at, link in trailing if link.sign not in EQUATIONS or TRAILING_CLAUSE.search(link.prose)]
    for later in range(index + 1, min(index + 12, len(prose.offsets))):
        if prose.offsets[later] >= end or account.passage.items[later].kind == ItemKind.BOUNDARY:
            break
        fold.scope.topics |= cues.find_topics(account.passage.items[later].prose)
        if later in account.formulas and TRAILING_CLAUSE.search(
            prose.text, prose.offsets[index], prose.offsets[index] + 16
        ):
            fold.scope.declare(fold.declared.get(later, ()))
            if not cues.LEAD_CUES[Cue.CONSEQUENCE].search(prose.text, prose.offsets[index], prose.offsets[later]):
                trailing += [(later, link) for link in account.formulas[later].links]
    subject = {head_name(sides[0]) for link in own.links[:1] if (sides := try_reading((link.left,), Lexicon()))}
    for at, link in trailing:
        sides = try_reading((link.left, link.right), _lexicon(fold, _letters(link)))
        passing = frozenset({Cue.PASSING})
        if not link.is_claim:
            _loose_relation(fold, at, link, passing, age=index)
        elif sides and link.sign not in EQUATIONS:
            _assume(fold, index, link, sides, passing)
        elif sides and link.position == 0 and head_name(sides[0]) not in ("", *subject) and not link.right.hedged:
            fact = Fact("=", *sides, firm=link.sign not in words.APPROXIMATES, age=at)
            fold.scope.learn(fact)
            fold.scope.passing += [fact] * (not sides[1].free)


def _loose_relation(fold: Fold, index: int, link: Link, around: frozenset[Cue], age: int | None = None) -> None:
    fold.chain.head = None
    if link.sign == r"\in":
        traits, bounds = membership(link)
        fold.scope.declare(traits)
        for bound in bounds:
            fold.scope.assume(replace(bound, age=index if age is None else age), _sentence_start(fold, index))
    elif link.sign in (r"\leftarrow", r"\mapsto", r"\to") and (sides := try_reading((link.left,), Lexicon())):
        fold.scope.definitions.pop(head_name(sides[0]), None)


def _sentence_start(fold: Fold, index: int) -> int:
    """The first item of an item's sentence."""
    prose = fold.account.prose
    start = prose.sentence(index)[0]
    return next(at for at in range(index, -2, -1) if at < 0 or prose.offsets[at] < start) + 1


def _claim(
    fold: Fold,
    index: int,
    at: int,
    link: Link,
    around: frozenset[Cue],
    marks: set[str],
    continued: bool,
    must_hold: bool,
    in_derivation: bool,
) -> Judged:
    account, scope, chain = fold.account, fold.scope, fold.chain
    formula, item = account.formulas[index], account.passage.items[index]
    lexicon = _lexicon(fold, _letters(link), chain.variables)
    sides = try_reading((link.left, link.right), lexicon)
    own = _link_cues(link, around, formula)
    step = Step(link, item._replace(prose=""), lexicon, Facts(), own, continued=continued, must_hold=must_hold)
    if sides:
        step = _with_context(
            fold, index, at, replace(step, in_derivation=in_derivation, deep=account.options.deep), sides
        )
        chain.variables = (*(part.children[1].text for part in tree.find(Kind.INTEGRAL, *sides)), *chain.variables)[:4]
    if marks:
        judgement = given("marked as given") if "given" in marks else inconclusive("marked to be ignored")
    else:
        with account.guard(key := f"{index}:{at}") as refusal:
            judgement = inconclusive(refusal) if refusal else fold.presume(key, step) or judge(step)
    if sides and sides[0] in CONSTANT_LETTERS and not step.is_later and judgement.outcome.verdict != Verdict.VERIFIED:
        sides, judgement = (
            (tree.symbol(link.left.run[0].text), sides[1]),
            given(f"it defines `{link.left.run[0].text}`"),
        )
    judged = Judged(index, step, sides, judgement, fold.derivation, "ignore" in marks)
    account.judged.append(judged)
    _learn(fold, judged)
    return judged


def _link_cues(link: Link, around: frozenset[Cue], formula: Formula) -> frozenset[Cue]:
    """The words just before a formula speak of its first chain only."""
    inside = cues.plain(link.prose)
    if link.chain and (link.joint != "beside" or inside.strip()):
        around -= {Cue.PREMISE, Cue.PASSING} if link.joint != "row" or inside.strip() else set()
    if link.prose or link.note:
        note = cues.plain(link.note)
        around |= cues.find_cues(
            inside + note, inside.rpartition("§")[2] if inside.strip() != "§" else inside
        ) | cues.paragraph_cues(inside + note)
    return around | {Cue.MISTAKE} if formula.modular else around


def _with_context(fold: Fold, index: int, at: int, step: Step, sides: Sides) -> Step:
    account, scope, link = fold.account, fold.scope, step.link
    links = account.formulas[index].links
    labels = account.prose.cited(index) + REFERENCE.findall(link.note + link.prose)
    cited = tuple(
        dict.fromkeys(
            fact for label in labels for fact in account.labelled.get(label, ()) if fact.age != index or link.note
        )
    )
    names = sides[0].free | sides[1].free
    facts = scope.facts_for(names.union(*(fact.free for fact in cited)), index, account.prose, fold.standing)
    alternatives = tuple(other for other in _disjunction(links, link) if other is not link)
    previous = scope.previous if scope.previous and not names.isdisjoint(scope.previous.free) else None
    return replace(
        step,
        facts=facts,
        previous=previous if previous and (index - previous.age < 8) else None,
        cited=cited[:4],
        retracted=tuple(fact for fact in scope.retracted if not names.isdisjoint(fact.free)),
        alternatives=alternatives,
        following=next((other for other in links[at + 1 :] if other.is_claim and other.joint != "note"), None),
    )


def _disjunction(links: tuple[Link, ...], link: Link) -> list[Link]:
    """The chains that "or" joins to this one."""
    heads = [other for other in links if other.position == 0]
    if link not in heads:
        return []
    first = last = heads.index(link)
    while first > 0 and heads[first].joint == "or":
        first -= 1
    while last + 1 < len(heads) and heads[last + 1].joint == "or":
        last += 1
    return heads[first : last + 1]


def _learn(fold: Fold, judged: Judged) -> None:
    scope, chain, step, link = fold.scope, fold.chain, judged.step, judged.step.link
    verdict = judged.judgement.outcome.verdict
    if not step.is_later:
        left = judged.sides or try_reading((link.left,), step.lexicon)
        chain.head = left[0] if left else None
    if link.sign not in EQUATIONS:
        chain.head = None
        if judged.sides and verdict != Verdict.VERIFIED:
            scope.previous = Fact(link.sign, *judged.sides, age=judged.item)
        if judged.sides and verdict == Verdict.GIVEN:
            _assume(fold, judged.item, link, judged.sides, step.cues)
        return
    right = judged.sides[1:] if judged.sides else try_reading((link.right,), step.lexicon)
    if (
        not right
        or judged.ignored
        or link.right.hedged
        or step.alternatives
        or not step.cues.isdisjoint((Cue.MISTAKE, Cue.UPDATE))
    ):
        # What the left side stands for is no longer known.
        if chain.head is not None and not (step.is_later and judged.sides is None and right):
            scope.definitions.pop(head_name(chain.head), None) if not step.is_later else None
        scope.previous = scope.previous if step.alternatives else None
        return
    firm = (
        link.sign not in words.APPROXIMATES and Cue.APPROXIMATION not in step.cues and verdict != Verdict.INCONCLUSIVE
    )
    own = Fact("=", *judged.sides, firm=firm, age=judged.item) if judged.sides else None
    whole = Fact("=", chain.head, right[0], firm, judged.item) if chain.head is not None else own
    if link.sign == r"\eqqcolon" and own:
        own = whole = replace(own, left=own.right, right=own.left)
    if whole is None:
        return
    identical = (
        verdict == Verdict.VERIFIED
        and not step.is_later
        and all(f in step.facts.conditions for f in judged.judgement.used)
    )
    if (
        link.joint != "note"
        and not identical
        and (step.is_later is False or scope.previous is not None or verdict != Verdict.VERIFIED)
    ):
        scope.previous = whole
    elif identical:
        scope.previous, chain.head = None, None
    _label(fold, judged.item, link, whole)
    if verdict == Verdict.REFUTED:
        scope.retracted = [whole, *scope.retracted][:RETRACTED_KEPT]
        scope.previous = whole if judged.judgement.outcome.rule != "false-step" or head_name(whole.left) else None
        return
    _keep(fold, judged, own, whole)


def _keep(fold: Fold, judged: Judged, own: Fact | None, whole: Fact) -> None:
    scope, step, verdict = fold.scope, judged.step, judged.judgement.outcome.verdict
    kept: list[Fact] = []
    if verdict == Verdict.GIVEN and own and not link_is_hedged(step.link):
        kept = [
            own,
            *(
                [whole]
                if step.is_later
                and not is_atom(own.left)
                and not is_atom(own.right)
                and head_name(whole.left)
                and own.right != tree.ZERO
                else []
            ),
        ]
    elif verdict == Verdict.VERIFIED:
        kept = (
            [whole]
            if not step.is_later
            and any(fact not in step.facts.definitions and fact.sign == "=" for fact in judged.judgement.used)
            else []
        )
    elif head_name(whole.left) or not step.is_later:
        kept = [whole] if not link_is_hedged(step.link) or step.is_later else []
    for fact in kept:
        rival = scope.definitions.get(fact.name)
        listed = (
            rival
            and rival != fact
            and not rival.right.free
            and not fact.right.free
            and not step.is_later
            and rival.age >= _sentence_start(fold, judged.item)
            and Cue.PREMISE not in step.cues
            and step.link.joint not in ("implies", "row")
        )
        scope.learn(fact, derived=verdict != Verdict.GIVEN or step.is_later)
        scope.declare(signatures((fact.left, fact.right)))
        if listed:
            # "x = 0 and x = 1" lists cases; neither is the value.
            scope.definitions.pop(fact.name, None)
        inline = step.formula.kind == ItemKind.INLINE
        if Cue.PASSING in step.cues or (
            inline
            and not fact.right.free
            and Cue.PREMISE not in step.cues
            and Kind.UNIT not in fact.right.kinds
            and Kind.MATRIX not in fact.right.kinds
        ):
            scope.passing.append(fact)


def link_is_hedged(link: Link) -> bool:
    return link.left.hedged and not link.others or link.right.hedged


def _assume(fold: Fold, index: int, link: Link, sides: Sides, around: frozenset[Cue]) -> None:
    others = [
        found[0] for side in link.others if (found := try_reading((side,), Lexicon())) and found[0].kind == Kind.SYMBOL
    ]
    for left in (*others, sides[0]):
        fact = Fact(link.sign, left, sides[1], age=index)
        simple = all(
            side.kinds.isdisjoint((Kind.CALL, Kind.OPAQUE, Kind.DERIVATIVE, Kind.INTEGRAL, Kind.SUM, Kind.LIMIT))
            for side in (left, sides[1])
        )
        if (
            fact.free
            and simple
            and left.size + sides[1].size < 12
            and tree.INFINITY not in (tree.unsigned(left), sides[1])
            and Cue.MISTAKE not in around
        ):
            fold.scope.assume(fact, _sentence_start(fold, index))
            if Cue.PREMISE not in around:
                fold.scope.passing.append(fact)
