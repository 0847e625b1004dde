"""Index bookkeeping: free indices agree between terms and sides, and a summed one appears twice."""

import re
from collections.abc import Iterator

from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.document.account import Account, Judged, Review
from slipcheck.evidence import Evidence, Mark, Remark, failing, holding, observed, remark
from slipcheck.expr import tree
from slipcheck.expr import vocabulary as words
from slipcheck.expr.printer import latex
from slipcheck.expr.tree import Kind, Node
from slipcheck.findings import Span
from slipcheck.languages import GRAMMAR
from slipcheck.prose.cues import Cue
from slipcheck.sources.items import ItemKind
from slipcheck.theories.tensors import contraction
from slipcheck.theories.tensors.contraction import Fault, all_indices, free_indices, is_greek
from slipcheck.theories.tensors.index_slips import has_greek_label, is_one_slip
from slipcheck.theories.tensors.indices import DELTA, EPSILONS, PARTIAL, SPACETIME, SUMMED, has_wordlike_row
from slipcheck.theories.tensors.reading import DERIVATIVES, INVARIANTS, body_of, indices_of

NO_SUM = re.compile(GRAMMAR["no_sum"])
# Their components are the same numbers wherever the indices stand.
NUMERICAL = EPSILONS | {DELTA}
POLARIZATIONS = EPSILONS | {"e"}


def review(account: Account) -> Review:
    found = {}
    for position, judged in enumerate(account.judged):
        sides = judged.sides
        if (
            not sides
            or judged.step.link.sign not in words.EQUATIONS
            or all(Kind.TENSOR not in own.kinds for own in sides)
        ):
            continue
        if evidence := _balance(account, judged, sides):
            found[position] = evidence
    return Review(found)


def _balance(account: Account, judged: Judged, sides: tuple[Node, ...]) -> Evidence | None:
    step = judged.step
    if contraction.hides_indices(*sides) or contraction.is_nonlinear(*sides):
        return None
    # On a variable of integration, as in the Fermi integral F_n = \int x^n ..., the superscript is a power.
    integrated = {part.children[1].text for part in tree.find(Kind.INTEGRAL, *sides)}
    if any(part.text in integrated for part in tree.find(Kind.TENSOR, *sides)):
        return None
    faults = [fault for fault in contraction.find_faults(sides) if _applies(fault, sides, step.lexicon.topics)]
    if not faults:
        return holding(remark("balanced", _free(max(sides, key=_rank))), check="indices", method="exact")
    if judged.evidence.holds or step.unread:
        return None
    slips = [fault for fault in faults if not _may_be_meant(fault, sides, step.lexicon.topics)]
    slips = [fault for fault in slips if not has_greek_label(fault, sides)]
    is_one = is_one_slip(sides, faults, frozenset({"name", "excess", *(own.kind for own in slips or faults)}))
    seen = {"labels": not slips, "one-index-off": is_one}
    # A letter used three times also unbalances the free indices, and is the better explanation.
    fault = min(slips or faults, key=lambda fault: fault.kind != "excess")
    signs = (*_doubts(account, judged, sides), *_signs(judged, sides, fault), *observed(seen))
    return _failure(judged, fault).with_signs(*signs)


def _signs(judged: Judged, sides: tuple[Node, ...], fault: Fault) -> tuple[Remark, ...]:
    indices = all_indices(*sides)
    repeated = {name for node in tree.walk(*sides) for name in contraction.dummies(node)}
    return observed(
        {
            "convention-stated": not judged.step.lexicon.topics.isdisjoint((SUMMED, "einstein", "cartesian")),
            "subscripts-only": all(index.mark == "_" for index in indices),
            "explicit-sum": r"\sum" in judged.step.formula.text,
            "entry-by-entry": fault.letters <= repeated
            and {index.name for index in indices} == fault.letters
            and all(index.mark == "_" for index in indices),
        }
    )


def _doubts(account: Account, judged: Judged, sides: tuple[Node, ...]) -> Iterator[Remark]:
    step, (start, end) = judged.step, account.prose.sentence(judged.item)
    if NO_SUM.search(account.prose.text[max(start - 200, 0) : end + 200] + step.formula.text.lower()):
        yield remark("no-summation")
    if "other algebra" not in step.facts.topics or step.link.left.hedged or step.link.right.hedged:
        yield from doubts_in_text(step)
    if step.formula.kind == ItemKind.INLINE and Cue.PASSING in step.cues:
        yield remark("condition-on-components")
    if any(map(_is_labelled_vector, tree.find(Kind.TENSOR, *sides))):
        yield remark("labelled-vector")
    if has_wordlike_row(step.link.left.run + step.link.right.run):
        yield remark("wordlike-script")
    accented = (own for side in sides for own in side.free if own.startswith(r"\hat"))
    if {index.name for index in all_indices(*sides)} & {
        words.core_letter(own).removesuffix("math") for own in accented
    }:
        yield remark("index-as-vector")


def _is_labelled_vector(node: Node) -> bool:
    """A vector has one index, so with two letters, as on the face between two cells, they are labels."""
    return len(indices_of(node)) > 1 and any(words.is_bold(name) or r"\underline" in name for name in node.free)


def _rank(side: Node) -> int:
    return len(free_indices(side))


def _applies(fault: Fault, sides: tuple[Node, ...], topics: frozenset[str]) -> bool:
    """Positions matter under Einstein's convention, and for Greek indices where the claim raises some."""
    if fault.kind in ("name", "excess") or "einstein" in topics:
        return True
    indices = all_indices(*sides)
    raises = any(index.mark == "^" and is_greek(index.name) for index in indices)
    summed = any(contraction.dummies(node) for node in tree.walk(*sides))
    relativistic = summed or "coordinates" in topics or not SPACETIME.isdisjoint(index.letter for index in indices)
    return "cartesian" not in topics and raises and relativistic and any(map(is_greek, fault.letters))


def _may_be_meant(fault: Fault, sides: tuple[Node, ...], topics: frozenset[str]) -> bool:
    """Whether a careful author could write this on purpose."""
    directed = not topics.isdisjoint(("einstein", "cartesian"))
    indices, tensors = all_indices(*sides), tree.find(Kind.TENSOR, *sides)
    greek = all(map(is_greek, fault.letters))
    paired = greek and len({index.mark for index in indices if is_greek(index.name)}) == 2
    if fault.kind == "name" and not greek and _pairs_heights(sides) and not _names_components(fault, sides):
        return False
    if not (directed or paired or SUMMED in topics or (greek and "coordinates" in topics)):
        return True
    if fault.kind in ("position", "pairing"):
        return _ignores_position(fault, directed, SUMMED in topics)
    if fault.kind == "name" and (_names_components(fault, sides) or _is_polarization(fault)):
        return True
    if greek or directed:
        return False
    # With single Latin subscripts alone, as in `p_i = q_i v_i`, the letter may count particles or modes.
    ranked = any(len(indices_of(node)) > 1 or node.text in DERIVATIVES for node in tensors)
    diagonal = any(node.text == DELTA and fault.letters & {own.name for own in indices_of(node)} for node in tensors)
    repeated = any(fault.letters & {*contraction.dummies(node)} for node in tree.walk(*sides))
    weighted = any(len(indices_of(node)) == 1 and node.text in (r"\lambda", r"\omega", "d") for node in tensors)
    return not ranked or (repeated and (weighted or (diagonal and len(fault.letters) == 1)))


def _pairs_heights(sides: tuple[Node, ...]) -> bool:
    """A raised derivative shows the convention, as does a metric, delta or derivative contracted up with down."""
    if any(own.text == PARTIAL and indices_of(own)[0].mark == "^" for own in tree.find(Kind.TENSOR, *sides)):
        return True
    for node in tree.find(Kind.MULTIPLY, *sides):
        written, tensors = contraction.written_indices(node), tree.find(Kind.TENSOR, node)
        marked = {own.name for part in tensors if part.text in INVARIANTS | DERIVATIVES for own in indices_of(part)}
        if any(sorted(own.mark for own in written if own.name == name) == ["^", "_"] for name in marked):
            return True
    return False


def _ignores_position(fault: Fault, directed: bool, stated: bool) -> bool:
    tensors = tree.find(Kind.TENSOR, *fault.terms)
    own = [node for node in tensors if fault.letters & {index.name for index in indices_of(node)}]
    if any(node.text in NUMERICAL or words.is_bold(node.text) for node in own) or all(n.text == r"\eta" for n in own):
        return True
    # `p^\mu \cdot p^\mu` is a loose way to write a scalar product.
    return not directed and fault.kind == "pairing" and not (stated and len({node.text for node in own}) > 1)


def _names_components(fault: Fault, sides: tuple[Node, ...]) -> bool:
    """`x = x^\\mu`, `\\delta_{ij} = 1` and `T^{\\mu\\nu} = T^{ij}` name a whole tensor or some of its entries."""
    terms = [tree.unsigned(term) for term in fault.terms]
    lone = [term.kind == Kind.TENSOR and body_of(term) is None and term.text != PARTIAL for term in terms]
    plain = [Kind.TENSOR not in term.kinds for term in terms]
    if any(plain) and fault.terms != sides and len(fault.letters) > 1:
        # Within a sum, a scalar beside a tensor has lost its delta or its metric.
        return not all(term.free for term in terms)
    if any(plain) and (
        any(lone) or any(term.kind == Kind.SYMBOL for term in terms) or not all(map(is_greek, fault.letters))
    ):
        return not any(contraction.dummies(term) for term in terms) or _only_invariants(terms)
    if all(lone) and terms[0].text == terms[1].text and not any(map(contraction.dummies, terms)):
        return True
    one, other = ({index.name for index in free_indices(term)} for term in terms)
    fixed = any(index.is_fixed for index in all_indices(*terms))
    is_mixed = len(set(map(is_greek, fault.letters))) > 1 and len(one) == len(other)
    return (fixed and not (one and other)) or is_mixed


def _is_polarization(fault: Fault) -> bool:
    """The second letter of `\\epsilon^\\mu_\\lambda` or `e^\\mu_\\alpha` says which vector of a set it is."""
    vectors = [node for node in tree.find(Kind.TENSOR, *fault.terms) if words.core_letter(node.text) in POLARIZATIONS]
    rows = [own for own in map(indices_of, vectors) if len(own) == 2]
    return any(
        fault.letters <= {index.name for index in own} - SPACETIME and SPACETIME & {index.name for index in own}
        for own in rows
    )


def _only_invariants(terms: list[Node]) -> bool:
    return all(node.text in NUMERICAL for node in tree.find(Kind.TENSOR, *terms))


def _free(term: Node) -> Remark:
    names = tuple(f"{index.mark}{{{index.name}}}" for index in sorted(free_indices(term)))
    return remark("free-indices" if len(names) > 1 else "free-index", names) if names else remark("no-free-index")


def _fault(fault: Fault) -> Remark:
    if fault.kind in ("excess", "pairing"):
        return remark("index-excess" if fault.kind == "excess" else "index-pairing", min(fault.letters))
    return remark("index-unlike", *map(_free, fault.terms))


def _failure(judged: Judged, fault: Fault) -> Evidence:
    # The left side of a continued chain stands in another formula.
    elsewhere = list(tree.walk(judged.step.sides[0])) if judged.step.continued else []
    shown = [term for term in fault.terms if term.end > term.start and term not in elsewhere]
    marks = tuple(Mark(Span(term.start, term.end), remark("this-has", _free(term))) for term in shown)
    reading = " = ".join(map(latex, judged.sides or ()))
    return failing(
        _fault(fault), check="indices", method="exact", rule="unbalanced-index", reading=reading, marks=marks
    )
