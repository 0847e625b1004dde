"""Judging a passage in document order. Which equations are facts is known only after judging them."""

from dataclasses import replace

from slipcheck.checks.derive.blame import blame_upstream
from slipcheck.checks.roles import is_given_as_result
from slipcheck.document.account import Account, Guard, Judged
from slipcheck.document.passages import Passage
from slipcheck.document.provisos import provisos_of
from slipcheck.document.scope import signatures
from slipcheck.document.step import Held, Sides, Step, try_reading
from slipcheck.document.walk import (
    Chain,
    Fold,
    Presume,
    letters_of,
    obey_directive,
    reach_item,
    start_fold,
)
from slipcheck.engine import clauses, learning, recall
from slipcheck.engine.cases import leave_rows, note_case, within_case
from slipcheck.engine.context import with_context, with_history
from slipcheck.engine.examine import examine
from slipcheck.engine.placing import place_failures
from slipcheck.evidence import Evidence, imposed, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.errors import Cause, Obstacle
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Facts, head_name
from slipcheck.expr.tree import Kind
from slipcheck.findings import Label, Span
from slipcheck.parse.links import Formula, Link, read_formula
from slipcheck.prose import cues
from slipcheck.prose.cues import Cue
from slipcheck.prose.declarations import declared_in_prose
from slipcheck.prose.sentences import last_words, read_prose
from slipcheck.read.members import subjects
from slipcheck.read.readings import Lexicon
from slipcheck.settings import Options
from slipcheck.sources.items import Item, ItemKind
from slipcheck.theory import theories

REDEFINABLE = (tree.EULER, tree.IMAGINARY, tree.IDENTITY)
CHARGE_SQUARED = tree.function("exp", tree.TWO)
# How far, in characters of prose, a chain can go on in a new formula.
LONGEST_INTERRUPTION = 80
NEAR_ITEMS = 4


def fold_passage(
    passage: Passage,
    options: Options,
    guard: Guard,
    presume: Presume = lambda key, step: None,
    focus: Span | None = None,
) -> Account:
    """With a `focus`, only the claims there and just before are judged."""
    items = passage.items
    formulas = _read_formulas(passage, focus)
    account = Account(passage, options, guard, read_prose(items), formulas)
    inline = {index: formula for index, formula in formulas.items() if items[index].kind == ItemKind.INLINE}
    declared = declared_in_prose(account.prose, inline)
    for theory in theories():
        for index, traits in (theory.declare(account.prose, formulas) or {}).items():
            declared.setdefault(index, []).extend(traits)
    fold = start_fold(account, declared, presume)
    recall.read_distant(fold)
    for index, item in enumerate(items[passage.distant :], passage.distant):
        reach_item(fold, index, item)
        if item.kind == ItemKind.DIRECTIVE:
            obey_directive(fold, index, item)
        elif item.is_formula:
            if fold.outline.is_off:
                account.unchecked.add(index)
            elif focus is None or focus.item - NEAR_ITEMS <= index <= focus.item:
                _formula(fold, index)
            fold.must_hold = False
    blame_upstream(account)
    place_failures(account)
    return account


def _read_formulas(passage: Passage, focus: Span | None) -> dict[int, Formula]:
    def read(index: int, item: Item) -> Formula:
        if focus and index == focus.item:
            return read_formula(item._replace(prose=""), range(focus.start, focus.end))
        is_near = focus is None or index < passage.distant or abs(index - focus.item) <= NEAR_ITEMS
        return read_formula(item._replace(prose="")) if is_near else Formula()

    return {index: read(index, item) for index, item in enumerate(passage.items) if item.is_formula}


def _formula(fold: Fold, index: int) -> None:
    account, scope = fold.account, fold.scope
    item, formula = account.passage.items[index], account.formulas[index]
    if formula.refusal:
        account.problems.append(Label(Span(0, 1, index), formula.refusal))
    sentence = [account.passage.items[at] for at in account.prose.neighbours(index)]
    if any(cues.RING.search(own.text) for own in sentence):
        scope.topics |= {"other algebra", "other arithmetic"}
    if cues.shows_decimal_commas(item.text, account.prose.language(index)):
        scope.topics |= {"decimal comma"}
    if cues.GROUP_COMMUTATOR.search(item.text):
        scope.topics |= {"group commutator"}
    if "quantum" in scope.topics and cues.PAULI_USE.search(item.text):
        scope.topics |= {"pauli"}
    scope.expire(index, account.prose)
    _declare(fold, index)
    for theory in theories():
        if entries := theory.set_scene(account.prose, index, formula):
            scope.set_scene(entries)
    clauses.note_point(fold, index)
    if formula.links:
        clauses.look_ahead(fold, index)
        fold.row_provisos = provisos_of(account, index)
        _links(fold, index)
        leave_rows(fold)
        return
    if account.prose.renames(index):
        names = {head_name(node) for node in subjects(formula)}
        scope.rename(names)
        for name in names:
            fold.memory.bind(name, None)
    for side in formula.loose:
        if len(side.run) == 2 and (read := try_reading((side,), Lexicon())):
            scope.declare(signatures(read))
    fold.chain = Chain(last=formula.loose[0] if len(formula.loose) == 1 else None)


def _declare(fold: Fold, index: int) -> None:
    if not (traits := fold.declared.get(index)):
        return
    prose = fold.account.prose
    around = prose.cues(index)
    fold.scope.declare(traits)
    if Cue.UNIVERSAL in around:
        fold.scope.release({own.name for own in traits if own.trait == "real"}, prose.first_item(index))
    elif Cue.CIRCUMSTANCE in around:
        fold.scope.suppose(traits, index)


def _links(fold: Fold, index: int) -> None:
    item, formula = fold.account.passage.items[index], fold.account.formulas[index]
    around, chains, verified = fold.cues_at(index), dict[int, Chain](), False
    around |= cues.cues_in(cues.plain(" ".join(cues.TAG.findall(item.text))), "paragraph")
    language = fold.account.prose.language(index)
    neighbours = (fold.account.formulas.get(at) for at in fold.account.prose.neighbours(index))
    around |= {Cue.MISTAKE} if any(own and own.modular for own in neighbours) else set()
    for at, link in enumerate(formula.links):
        carried = fold.chain.last if at == 0 and link.left.missing and _may_go_on(item) else None
        if carried:
            link, chains[link.chain] = replace(link, left=carried), fold.chain
        elif at == 0 and not link.joint and _is_next_row(fold, index):
            link = replace(link, joint="row")
        elif link.position == 0 and link.joint in ("", "system"):
            fold.derivation += at > 0 or Cue.MANIPULATION not in around
        fold.chain = chains.setdefault(link.chain, Chain())
        lexicon = fold.lexicon(letters_of(link), fold.chain.variables)
        if gathered := tuple(filter(None, (theory.gather(fold.account, index, link) for theory in theories()))):
            lexicon = replace(lexicon, gathered=gathered)
        if link.is_claim or any(theory.makes_claim(link, lexicon) for theory in theories()):
            step = Step(
                *(link, item._replace(prose=""), lexicon, Facts()),
                cues=_link_cues(link, around, language),
                before=fold.chain.held if link.position or carried else None,
                in_derivation=verified,
                continued=carried is not None,
                must_hold=fold.must_hold,
                deep=fold.account.options.deep,
            )
            evidence = _claim(fold, index, at, step)
            verified, fold.chain.held = evidence.holds, Held(link, evidence.chosen) if evidence.chosen else None
        else:
            fold.chain.head = fold.chain.held = None
            learning.learn_loose_relation(fold, index, link)
        fold.chain.last = link.right


def _is_next_row(fold: Fold, index: int) -> bool:
    """Many people type the rows of a derivation as displays of one equation each, with nothing between them."""
    items, formulas = fold.account.passage.items, fold.account.formulas
    if index <= fold.account.passage.distant or items[index].prose.strip():
        return False
    return all(items[at].kind == ItemKind.DISPLAY and len(formulas[at].links) == 1 for at in (index - 1, index))


def _may_go_on(item: Item) -> bool:
    """After words, an inline `= 1` speaks of whatever they name."""
    spoken = item.kind == ItemKind.INLINE and any(map(str.isalpha, cues.plain(item.prose)))
    return len(item.prose) < LONGEST_INTERRUPTION and not spoken


def _claim(fold: Fold, index: int, at: int, step: Step) -> Evidence:
    account, link = fold.account, step.link
    marks = {word for item, word, start, end in account.passage.marks if item == index and start <= link.start < end}
    if sides := try_reading((link.left, link.right), step.lexicon):
        step = with_context(fold, index, at, step, sides)
        variables = (part.children[1].text for part in tree.find(Kind.INTEGRAL, *sides))
        fold.chain.variables = (*variables, *fold.chain.variables)[:4]
    step = within_case(fold, with_history(fold, index, step))
    if marks:
        evidence = imposed("marked-given") if "given" in marks else untested(remark("marked-ignored"))
    elif sides and _is_plainly_redefined(step, sides):
        evidence = imposed("premise")
    else:
        with account.guard(key := f"{index}:{at}") as refusal:
            evidence = (
                untested(Obstacle(refusal, Cause.STOPPED)) if refusal else fold.presume(key, step) or examine(step)
            )
    near = None
    if step.wider and step.wider.distant_among(evidence.used):
        near = Judged(index, step, sides, examine(replace(step, wider=None)), fold.derivation)
        sides = (step := replace(step.wider, earlier=step.earlier)).sides
    if sides and not evidence.holds and (own := _redefinition(step, sides)):
        sides, evidence = own
    if evidence.is_assumed and not marks and is_given_as_result(step):
        evidence = evidence._replace(is_derived=True)
    account.judged.append(Judged(index, step, sides, evidence, fold.derivation, frozenset(marks)))
    if evidence.is_disputed or "ignore" in marks or Cue.MISTAKE in step.cues:
        fold.scope.set_scene({name: None for name, fact in fold.scope.scene.items() if fact.age == index})
    # An equation that restates a distant one brings it back into scope.
    learning.learn(fold, near if near and near.evidence.is_assumed and evidence.holds else account.judged[-1])
    note_case(fold, account.judged[-1])
    learning.record(fold, account.judged[-1])
    recall.remember(fold, account.judged[-1])
    return evidence


def _redefinition(step: Step, sides: Sides) -> tuple[Sides, Evidence] | None:
    """In `e = 0.6` and `e^2 = 1` the letter is not Euler's number."""
    if step.is_later:
        return None
    if _names_a_variable(sides, step):
        name = step.link.left.run[0].text
        return (tree.symbol(name), sides[1]), imposed("defines", name)
    if sides[0] == CHARGE_SQUARED and sides[1].text.isdigit() and step.link.sign == "=":
        return (tree.power(tree.symbol("e"), tree.TWO), sides[1]), imposed("choice-of-units")
    return None


def _is_plainly_redefined(step: Step, sides: Sides) -> bool:
    """`i = 1` is common, and cannot hold, so it is spared the search for a repair."""
    is_whole = step.link.sign == "=" and sides[1].kind == Kind.NUMBER and sides[1].text.isdigit()
    return is_whole and sides[0] == tree.IMAGINARY and not step.is_later


def _names_a_variable(sides: Sides, step: Step) -> bool:
    """A profit or a probability may be called pi, but nobody mistakes 3.14 for one."""
    if sides[0] != tree.PI:
        return sides[0] in REDEFINABLE
    if Cue.PREMISE in step.cues and exact_value(sides[1]):
        # "Taking pi = 22/7" gives it a working value.
        return True
    goes_on = step.following and step.following.chain == step.link.chain
    result = try_reading((step.following.right,), step.lexicon) if step.following and goes_on else None
    return any(value is not None and int(value) != 3 for value in map(exact_value, (sides[1], *(result or ()))))


def _link_cues(link: Link, around: frozenset[Cue], language: str) -> frozenset[Cue]:
    """The words just before a formula introduce its first chain, and the rows under that, but nothing deduced."""
    inside, note = "§".join(map(cues.plain, link.prose.split("§"))), cues.plain(link.note)
    if link.chain and (inside.strip() or link.joint not in ("beside", "row")):
        around -= {Cue.PREMISE, Cue.PASSING, Cue.MENTIONED, Cue.CIRCUMSTANCE, Cue.DERIVED}
    if inside or note:
        around |= cues.find_cues(inside + note, last_words(inside), language)
        around |= cues.cues_in(inside + note, "paragraph", language)
    return around
