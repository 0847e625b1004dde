"""The value check for Dirac's matrices: the sides must have the same coefficient for each product of gammas."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from slipcheck.checks import written_out
from slipcheck.checks.conventions import Convention, Excuse, judge
from slipcheck.checks.trials import Trial
from slipcheck.checks.written_out import Component
from slipcheck.document.step import Sides, Step
from slipcheck.evidence import Evidence, Remark, Result, imposed, remark
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.exact import exact_value
from slipcheck.expr.facts import Fact, head_name, reaching
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.definitions import expand_all
from slipcheck.lower.domains import symbols_of
from slipcheck.numeric.evaluate import Budget
from slipcheck.parse.pieces import spell
from slipcheck.read.reader import read_text
from slipcheck.theories.dirac import reading
from slipcheck.theories.dirac.clifford import Algebra, coefficient, unslashed
from slipcheck.theories.dirac.reading import CHIRALITY, GAMMA
from slipcheck.theories.tensors.check import tensor_definitions
from slipcheck.theories.tensors.components import Frame, components, prepare
from slipcheck.theories.tensors.contraction import all_indices, dummies, free_indices, is_greek
from slipcheck.theories.tensors.conventions import ORIENTATION, SIGNATURE, stated_signs
from slipcheck.theories.tensors.indices import DELTA, EPSILONS
from slipcheck.theories.tensors.reading import METRICS, Index, indices_of, tensor

SIGMA, ETA = r"\sigma", r"\eta"
# An identity of second degree in the number of dimensions holds for every number if it holds for three.
SIZES = (4, 5, 6)
# Any other letter may be a spinor or a matrix.
NUMBERS = frozenset({*"mMEegstdDnabxyzpqkl", r"\epsilon", r"\varepsilon", r"\xi", r"\hbar", "c"})
NONCOMMUTING = frozenset({"D", r"\Pi", r"\pi", r"\Gamma", r"\sigma", r"\tau", r"\alpha", r"\Sigma", "S", "T", r"\psi"})
SPINORS = frozenset({r"\psi", r"\bar{\psi}", r"\Psi", r"\bar{\Psi}"})
UNITS = re.compile(r"(?:I|\\math(?:bb|bf)\{[I1]\})(?:_\{.*\})?")
PROJECTORS = {"P_{L}": r"(1 - \gamma_5)/2", "P_{R}": r"(1 + \gamma_5)/2"}
USUAL_SIGMA = (r"\sigma^{\mu\nu}", r"\frac{i}{2}[\gamma^\mu, \gamma^\nu]")


@dataclass(frozen=True)
class Gammas:
    """Writes a claim out under one set of conventions."""

    step: Step
    definitions: tuple[Fact, ...]
    budget: Budget
    sizes: tuple[int, ...]
    is_euclidean: bool
    sign: int  # of the anticommutator
    time_sign: int = 1
    orientation: int = 1
    handedness: int = 1  # the sign of gamma 5, unless the text defines it

    def __call__(self, sides: Sides) -> Iterator[Component]:
        for size in self.sizes:
            yield from self._components(sides, size)

    def _components(self, sides: Sides, size: int) -> Iterator[Component]:
        named, indexed = (tuple(own for own in self.definitions if bool(own.name) == kind) for kind in (True, False))
        plain = tuple(self._plain(side, size) for side in expand_all(list(sides), named)[0])
        indexed = tuple(replace(fact, right=self._plain(fact.right, size)) for fact in indexed)
        frame = Frame(size, time_sign=self.time_sign, orientation=self.orientation, definitions=indexed)
        plain, writer = prepare(plain, frame)
        writer = replace(writer, spacetime=not self.is_euclidean, metric=ETA, related=True)
        metric = {at: writer.sign(Index("_", r"\mu"), at) for at in writer.values(r"\mu")}
        algebra = Algebra(metric, self.sign, frozenset(_vectors(plain)), self.budget)
        for values, pair in components(plain, writer):
            left, right = map(algebra.value, pair)
            where = ", ".join(f"{name} = {value}" for name, value in values.items())
            for gammas in sorted({term.gammas for term in (*left, *right)}) or [()]:
                product_of = remark("coefficient-of", "".join(f"{GAMMA}_{at}" for at in gammas)) if gammas else None
                place = remark("joined", product_of, remark("at-indices", where) if where else None)
                yield Component((coefficient(left, gammas), coefficient(right, gammas)), place)

    def _plain(self, side: Node, size: int) -> Node:
        def change(node: Node) -> Node:
            if node.kind == Kind.DOT:
                return Node(Kind.MULTIPLY, "", node.children)
            if node.kind == Kind.TENSOR and node.text in METRICS:
                return Node(Kind.TENSOR, DELTA if self.is_euclidean else ETA, node.children)
            if node.kind != Kind.SYMBOL:
                return node
            if node == CHIRALITY:
                return self._chirality(size)
            return tree.ONE if UNITS.fullmatch(node.text) else self._dimensions(size).get(node.text, node)

        return tree.rewrite(side, change)

    def _chirality(self, size: int) -> Node:
        if size != 4:
            raise UndecidedError("gamma 5 is modelled in four dimensions only")
        gammas = (tensor(GAMMA, [Index("^", f"{{{at + self.is_euclidean}}}")]) for at in range(4))
        return tree.multiply(tree.number(self.handedness), tree.ONE if self.is_euclidean else tree.IMAGINARY, *gammas)

    def _dimensions(self, size: int) -> dict[str, Node]:
        """The letter that counts the dimensions, and the `\\epsilon` of `d = 4 - 2\\epsilon`."""
        values = dict.fromkeys(_counting_letters(self.step), tree.number(size))
        stated = dict(self.step.facts.scene).get(reading.DIMENSION)
        if stated is None:
            return values
        for name in stated.right.free & EPSILONS:
            start, end = (exact_value(tree.substitute(stated.right, {name: own})) for own in (tree.ZERO, tree.ONE))
            if start is not None and end is not None and start != end:
                values[name] = tree.number((size - start) / (end - start))
        return values


def _vectors(sides: Sides) -> set[str]:
    indexed = {own.text for own in tree.find(Kind.TENSOR, *sides) if len(own.children) == 1} - {GAMMA}
    return indexed | {unslashed(name) for side in sides for name in side.free} - {""}


def _counting_letters(step: Step) -> set[str]:
    bare = {own.text for own in tree.find(Kind.SYMBOL, *step.sides)}
    return bare.intersection(reading.DIMENSION_LETTERS) - _vectors(step.sides)


def examine(step: Step) -> Evidence | None:
    if step.link.sign not in words.EQUALS or not _has_gammas(step):
        return None
    if reading.ANTICOMMUTATOR.fullmatch(spell(step.link.left.run)) and not step.is_later and not step.must_hold:
        if reading.TWICE_THE_METRIC.fullmatch(spell(step.link.right.run)):
            return imposed("commutation-relation")
    stated, usual = _definitions(step)
    sizes = _sizes(step)
    if not sizes or not _is_modelled(step, (*stated, *usual)) or step.is_repeated:
        return None
    # The algebra is no longer an unknown one.
    step = replace(step, facts=replace(step.facts, topics=step.facts.topics - {"other algebra"}))
    algebra = dict(step.facts.scene).get(reading.ALGEBRA)
    indices = all_indices(*step.sides)
    deltas = (indices_of(own) for own in tree.find(Kind.TENSOR, *step.sides) if own.text == DELTA)
    has_delta = any(is_greek(own[0].name) and own[0].mark == own[-1].mark for own in deltas)
    is_euclidean = DELTA in algebra.right.free if algebra else has_delta or any(own.name == "{4}" for own in indices)
    sign = -1 if algebra and algebra.right.kind == Kind.NEGATE else 1
    base = Gammas(step, (*stated, *usual), step.budget(), sizes, is_euclidean, sign)
    used, notes = (
        (*filter(None, [algebra]), *stated),
        (remark("dirac-algebra", 4 if len(sizes) == 1 else "any number of"),),
    )
    choices = list(_conventions(step, base))
    found = judge(
        step,
        [Convention(own, used, notes) for own in choices],
        _excuses(step, choices),
        lambda: _is_determined(step, base),
    )
    if found and found.result == Result.FAILS and any(fact.left.text == SIGMA for fact in usual):
        return written_out.unproven(step, remark("variant"))
    return found


def doubt_agreement(step: Step, trial: Trial) -> Remark | None:
    """Gammas and spinors that were compared as unknown numbers have been allowed to commute."""
    sides = trial.reading.value
    left, right = (_bilinears(side) for side in sides[:2])
    is_turned = any(own[::-1] in right - left for own in left - right)
    return remark("may-not-commute") if is_turned or _gammas_in(sides) else None


def _bilinears(side: Node) -> set[tuple[str, str]]:
    """The spinor and its adjoint in each product that has something between them, in their order."""
    found = set()
    for factors in ([own.text.rstrip("~") for own in part.children] for part in tree.find(Kind.MULTIPLY, side)):
        places = [at for at, name in enumerate(factors) if name in SPINORS]
        if len(places) == 2 and places[1] - places[0] > 1:
            found.add((factors[places[0]], factors[places[1]]))
    return found


def _gammas_in(sides: Sides) -> list[Node]:
    return [own for own in tree.find(Kind.TENSOR, *sides) if own.text == GAMMA and len(own.children) == 1]


def _has_gammas(step: Step) -> bool:
    sides, definitions = step.sides, step.facts.definitions
    names = sides[0].free | sides[1].free
    names = names.union(*(fact.right.free for fact in reaching(definitions, names)))
    if any(map(unslashed, names)):
        return True
    is_stated = "dirac" in step.facts.topics or any(name == reading.ALGEBRA for name, _ in step.facts.scene)
    count = len(_gammas_in(sides)) + (CHIRALITY.text in names)
    return count > 1 if not is_stated else bool(count) or not names.isdisjoint(PROJECTORS)


def _definitions(step: Step) -> tuple[tuple[Fact, ...], tuple[Fact, ...]]:
    """Those of the text, and the usual ones for the names that it leaves undefined."""
    names = step.sides[0].free | step.sides[1].free
    taken = {*_vectors(step.sides), *reading.DIMENSION_LETTERS, *EPSILONS}
    stated = reaching(tuple(fact for fact in step.facts.definitions if fact.name not in taken), names)
    stated += tuple(fact for fact in tensor_definitions(step) if fact.left.text in names - {GAMMA})
    missing = names - {fact.name or fact.left.text for fact in stated}
    usual = [Fact("=", tree.symbol(name), read_text(body)) for name, body in PROJECTORS.items() if name in missing]
    usual += [Fact("=", read_text(USUAL_SIGMA[0]), read_text(USUAL_SIGMA[1]))] if SIGMA in missing else []
    return stated, tuple(usual)


def _sizes(step: Step) -> tuple[int, ...]:
    """Nothing in two or three dimensions, where the matrices are smaller and have further relations."""
    stated, topics = dict(step.facts.scene).get(reading.DIMENSION), step.facts.topics
    size = exact_value(stated.right) if stated else 4
    if size not in (4, None) or ("dimension 4" not in topics and not topics.isdisjoint(("dimension 2", "dimension 3"))):
        return ()
    is_general = size is None or (not stated and "dimensional regularization" in topics)
    return SIZES if _counting_letters(step) or (is_general and "dimension 4" not in topics) else (4,)


def _is_modelled(step: Step, definitions: tuple[Fact, ...]) -> bool:
    """Whether everything in the claim is a gamma, an ordinary vector or a number; and it is no definition."""
    left, trees = step.sides[0], (*step.sides, *(fact.right for fact in definitions))
    defined, vectors = {fact.name or fact.left.text for fact in definitions}, _vectors(trees)
    if not step.is_later and (head_name(left) or left.kind == Kind.TENSOR) and not unslashed(left.text):
        if not any(
            left.text == fact.left.text and fact in (*step.facts.definitions, *step.facts.equations)
            for fact in definitions
        ):
            return False
    symbols = {own.text for own in tree.find(Kind.SYMBOL, *trees)} - defined - vectors - {CHIRALITY.text}
    numbers = all(
        unslashed(own) or UNITS.fullmatch(own) or (tree.base_name(own).rstrip("'") in NUMBERS) for own in symbols
    )
    tensors = (
        own
        for own in tree.find(Kind.TENSOR, *trees)
        if own.text not in {*defined, *vectors, *METRICS, *EPSILONS, DELTA}
    )
    is_ordinary = not any(core_letter(name) in NONCOMMUTING or is_bold(name) for name in vectors)
    return numbers and is_ordinary and all(own.text == GAMMA and len(own.children) == 1 for own in tensors)


def _conventions(step: Step, base: Gammas) -> Iterator[Gammas]:
    """Each choice that the text leaves open and that can matter to the claim."""
    trees = (*step.sides, *(fact.right for fact in base.definitions))
    names = symbols_of(trees)
    is_oriented = not names.isdisjoint(EPSILONS) or any(own.is_fixed for own in all_indices(*step.sides))
    times = stated_signs(step.facts, SIGNATURE)
    is_covariant = all(is_greek(own.name) for own in all_indices(*step.sides)) and all(
        own.text != "adjoint" for own in tree.walk(*trees)
    )
    orientations = stated_signs(step.facts, ORIENTATION) if not names.isdisjoint(EPSILONS) else (1,)
    is_open = is_oriented and CHIRALITY.text in names - {fact.name for fact in base.definitions}
    for time, orientation, hand in product(times[-1:] if is_covariant else times, orientations, (-1, 1)[not is_open :]):
        yield replace(base, time_sign=time, orientation=orientation, handedness=hand)


def _excuses(step: Step, choices: list[Gammas]) -> Iterator[Excuse]:
    scene, base = dict(step.facts.scene), choices[-1]
    counting = _counting_letters(step) or any(own.text in EPSILONS for own in tree.find(Kind.SYMBOL, *step.sides))
    if len(base.sizes) > 1 and not counting:
        yield from ((remark("other-size", 4), replace(own, sizes=(4,))) for own in choices)
    if ORIENTATION in scene:
        # Well-known books state one sign for epsilon and use the other.
        yield from ((remark("epsilon-sign"), replace(own, orientation=-own.orientation)) for own in choices)
    if reading.ALGEBRA not in scene and -1 in stated_signs(step.facts, SIGNATURE):
        yield from (
            (remark("dirac-signature"), replace(own, sign=-1, time_sign=time)) for own in choices for time in (1, -1)
        )
    if reading.ALGEBRA not in scene and all(own.mark == "_" for own in all_indices(*step.sides)):
        yield remark("dirac-signature"), replace(base, is_euclidean=True)


def _is_determined(step: Step, base: Gammas) -> bool:
    """Whether it works out a trace, a contraction or a product of named gammas. Momenta may be on shell."""
    left, right = step.sides
    has_trace = any(own.text == "trace" for own in tree.walk(left))
    contracts = any(dummies(own) for own in tree.walk(left) if sum(part.text == GAMMA for part in own.children) > 1)
    if _vectors(step.sides):
        return (
            contracts and not has_trace and left.free - {GAMMA} == right.free - {GAMMA} and not step.facts.equations[1:]
        )
    numbers = right.free - left.free - {GAMMA, CHIRALITY.text, DELTA, *METRICS, *_counting_letters(step)}
    is_worked = contracts or (has_trace and len(base.sizes) == 1) or not free_indices(left)
    return is_worked and not numbers and left.free.isdisjoint(EPSILONS)
