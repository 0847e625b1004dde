"""What speaks for and against a slip where dimensions differ. The model weighs each."""

from itertools import combinations
from typing import NamedTuple

from slipcheck.checks.dimensions import systems
from slipcheck.checks.dimensions.audit import Audit, mismatch_in
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.inference import MismatchError
from slipcheck.checks.dimensions.meanings import HELD, Meaning, best_of
from slipcheck.checks.dimensions.reading import has_uneven_derivative, name_of_quantity
from slipcheck.checks.dimensions.relations import Setting, names_in
from slipcheck.checks.dimensions.repairs import Repair
from slipcheck.checks.dimensions.statements import Statement, Trust
from slipcheck.document.step import Sides
from slipcheck.evidence import Remark, observed
from slipcheck.expr import tree
from slipcheck.expr.dimension import LENGTH, MASS, Basis, Dimension, base, is_product_of
from slipcheck.expr.exact import exact_value, is_bare
from slipcheck.expr.measures import dimension_named, result_unit, size_of, unit_names
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import EQUATIONS, core_letter
from slipcheck.prose.cues import Cue

SPEED, ACTION, ENTROPY, ACCELERATION = map(dimension_named, ("m/s", "J s", "J/K", "m/s^2"))
# What it takes to turn a unit into its other meaning: a pound of force, a `g` of acceleration, a `C` without its ring.
OTHER_MEANINGS = {
    "pound": (ACCELERATION,),
    "ounce": (ACCELERATION,),
    "gram": (ACCELERATION / MASS,),
    "coulomb": (base("Θ") / dimension_named("C"),),
    "farad": (base("Θ") / dimension_named("F"),),
    "degree": (base("Θ"),),
    "mole": (base("N"),),
}
# These hold only where one quantity is set against another: an energy for a mass, a mass for a weight, `A` for `Å`.
CORRESPONDENCES = {
    "electron_volt": (SPEED, ACTION, ENTROPY),
    "mole": (ACTION * SPEED / base("N"),),
    "kelvin": (ENTROPY / ACTION / SPEED,),
    "gram": (ACCELERATION,),
    "ampere": (LENGTH / base("I"),),
}
# The least sure of the dimensions that it takes to fail.
GROUNDS = {
    Trust.STATED: "stated-dimensions",
    Trust.NAMED: "named-quantities",
    Trust.CONFIRMED: "confirmed-letters",
    Trust.BORNE_OUT: "supported-letters",
    Trust.INFERRED: "inferred-dimension",
    Trust.USUAL: "usual-letters",
}
UNOPPOSED = {Trust.USUAL: "unopposed-letters", Trust.INFERRED: "unopposed-inference"}
# A directive leaves these open. It outranks every other sign.
BEYOND_DIRECTIVES = frozenset(
    {"hidden-unit", "unit-left-out", "correspondence", "dummy-variable", "set-to-one", "scaled-variables"}
)
DEDUCED = frozenset({Cue.CONSEQUENCE, Cue.THEREFORE, Cue.MANIPULATION, Cue.SOLVING, Cue.DERIVED})
COORDINATES = frozenset("xyzt")
# So many equations that fit show that the letters mean what we take them to.
MANY_FITS = 4
# A meaning so many votes behind the best is still a likely one.
CLOSE = 1.5


class Signs(NamedTuple):
    seen: tuple[Remark, ...]
    is_demanded: bool


def signs_of(audit: Audit, failure: Failure, failures: list[Failure]) -> Signs:
    is_scaling = any(own.basis == Basis.SCALING for own in failure.mismatch.residual.sources)
    seen: dict[str, object] = {"scales-differently" if is_scaling else GROUNDS[failure.trust]: True}
    seen |= {"many-scale-alike": is_scaling and failure.trust == Trust.CONFIRMED}
    seen |= _of_place(audit, failure) | _of_units(audit, failure)
    if failure.blamed or failure.relation.expressions:
        seen |= _of_form(audit, failure) | _of_letters(audit, failure, failures) | _of_constants(audit, failure)
    # A wrong guess mostly fails again and again, so one that fails nowhere else is another matter.
    if seen.get("none-misfits") and failure.trust in UNOPPOSED and not is_scaling:
        seen |= {GROUNDS[failure.trust]: False, "none-misfits": False, UNOPPOSED[failure.trust]: True}
    signs = observed(seen)
    return Signs(signs, is_declared(failure.mismatch) and not any(own.name in BEYOND_DIRECTIVES for own in signs))


def is_declared(mismatch: MismatchError) -> bool:
    """Whether only directives, and what follows from them, gave the symbols their dimensions."""
    bases = {source.basis for source in mismatch.residual.sources}
    return Basis.DIRECTIVE in bases and bases.isdisjoint((Basis.PROSE, Basis.VALUE, Basis.UNIT, Basis.USAGE))


def _of_place(audit: Audit, failure: Failure) -> dict[str, object]:
    relation, step = failure.relation, failure.relation.step
    name = name_of_quantity(relation.sides[0])
    stated = relation.statements.about(name, relation.item) if name in failure.blamed and not step.is_later else None
    is_described_here = stated and stated.item >= audit.account.prose.first_item(relation.item) - 1
    return {
        "value-holds": relation.judged.evidence.holds,
        "exercise": Cue.EXERCISE in step.cues,
        "defined-anew": Cue.PREMISE in step.cues
        and name in failure.blamed
        and not is_described_here
        and failure.trust < Trust.STATED,
        "only-compared": step.link.sign not in EQUATIONS or Cue.PASSING in step.cues,
        "scaled-variables": relation.setting.rescaled or is_in_other_units(audit, relation.setting),
    }


def is_in_other_units(audit: Audit, setting: Setting) -> bool:
    """The words "units in which c = 1" leave something to check."""
    return "other units" in audit.topics and not setting.system and not systems.named_unity("", audit.topics)


def _of_units(audit: Audit, failure: Failure) -> dict[str, object]:
    """Numbers and units that are not what they seem."""
    relation, sides, mismatch, chosen = failure.relation, failure.sides, failure.mismatch, failure.chosen
    unity, setting = audit.unity(relation.setting), relation.setting
    is_hidden = audit.fits_leniently(relation, chosen, sides, numerical=False)
    statements = [relation.statements.about(name, relation.item) for name in failure.blamed]
    is_scaled = any(own and own.is_scaled for own in statements)
    is_measured = setting.numerical or any(own and own.basis == Basis.UNIT for own in statements)
    dummies = audit.inference(relation, chosen)
    dummies.dummies = True
    is_bare_term = not failure.repairs and failure.blamed and any(map(is_bare, mismatch.among))
    is_lenient = not is_hidden and is_measured and audit.fits_leniently(relation, chosen, sides, numerical=True)
    is_figure = failure.blamed and all(chosen[name].dimension.powers.keys() <= {"L"} for name in failure.blamed)
    has_symbols = bool(failure.blamed) and not unit_names(*sides)
    ones = [own if isinstance(own, Dimension) else _dimension_of(audit, failure, own) for own in setting.normalized]
    return {
        "hidden-unit": is_hidden and has_symbols,
        "unit-left-out": (is_hidden and not has_symbols) or (mismatch.reference and _leaves_out_a_unit(mismatch)),
        "number-for-quantity": is_lenient or (is_bare_term and not is_hidden),
        "measured-figure": is_lenient and is_figure and (setting.numerical or tree.PI not in tree.walk(*sides)),
        "unit-not-si": is_scaled,
        "correspondence": _is_equivalence(sides[-2:])
        or any(is_product_of(mismatch.residual, (*unity, *factors)) for factors in _other_meanings(sides[-2:])),
        "dummy-variable": tree.find(Kind.INTEGRAL, *sides) and mismatch_in(dummies, sides) is None,
        "set-to-one": ones and is_product_of(mismatch.residual, (*unity, *ones)),
    }


def _dimension_of(audit: Audit, failure: Failure, name: str) -> Dimension:
    held = audit.meanings.held(name, failure.relation.item)
    return held[0].dimension if held else Dimension()


def _is_equivalence(sides: Sides) -> bool:
    """`1 L = 1 kg` and `1 mol = 22.4 L` say what corresponds to what."""
    is_one = [side.kind == Kind.UNIT and all(exact_value(part) == 1 for part in side.children) for side in sides]
    defines_si_unit = all(is_one) and all(size_of(result_unit(side) or ()) == 1 for side in sides)
    return is_one[0] and not sides[1].free and not defines_si_unit


def _leaves_out_a_unit(mismatch: MismatchError) -> bool:
    """In `20 + 273 K` and `5 \\pm 0.1 m`, one unit serves several terms."""
    bare = [term for term in mismatch.among if is_bare(term) and tree.unsigned(term) != tree.ONE]
    return bool(bare) and any(Kind.UNIT in term.kinds for term in mismatch.among)


def _other_meanings(sides: Sides) -> list[tuple[Dimension, ...]]:
    tables = (OTHER_MEANINGS, CORRESPONDENCES) if all(map(result_unit, sides)) else (OTHER_MEANINGS,)
    found = [table[name] for table in tables for name in unit_names(*sides) & table.keys()]
    is_natural = "electron_volt" in unit_names(*sides) and any(side.free for side in sides)
    return found + [CORRESPONDENCES["electron_volt"]] * is_natural


def _of_form(audit: Audit, failure: Failure) -> dict[str, object]:
    """`x = t^2` and `m \\ddot x = -x` have constants of 1 left out. A law names enough quantities to leave none out."""
    mismatch, repairs, relation = failure.mismatch, failure.repairs, failure.relation
    pair = [own for own in (mismatch.node, mismatch.reference) if own]
    names = names_in(failure.sides, relation.statements)
    described = {name for own in relation.expressions for name in own.subject.free}
    held = {name: own for name in names for own in best_of(failure.options.get(name, []))[:1]} | dict(failure.chosen)
    quantities = {name for name in names if name in described or (name in held and held[name].code)}
    variables = {own.text for node in tree.find(Kind.DERIVATIVE, *failure.sides) for own in node.children[1:]}
    numbers = {name for name, own in failure.chosen.items() if own.trust == Trust.STATED}
    count = len((quantities | numbers) - variables) + len({own.text for own in tree.find(Kind.UNIT, *pair)})
    kinds = {failure.chosen[name].code for name in quantities & failure.blamed}
    is_uneven = has_uneven_derivative(relation.judged.step)
    is_power = is_uneven or any(own.is_slip_of_a_power for own in repairs)
    is_missing = not (repairs or is_power) and _lacks_a_factor(audit, failure)
    return {
        "power-mends": is_power,
        "factor-mends": repairs and not is_power,
        "factor-missing": is_missing,
        "nothing-mends": not (repairs or is_power or is_missing),
        "uneven-derivative": is_uneven,
        "may-be-a-number": not is_power and any(_drops_a_guess(own, failure) for own in repairs),
        "few-quantities": count < 3,
        "same-letter": len(compared := quantities & failure.blamed) > 1
        and len({core_letter(name) for name in compared}) == 1,
        "one-symbol": len(quantities & failure.blamed) == 1 and not described and not unit_names(*pair),
        "many-quantities": len(kinds) > 3,
        "only-coordinates": quantities and {core_letter(name) for name in quantities} <= COORDINATES and not described,
        "lone-variable": _has_lone_variable(mismatch, quantities),
        "odd-one-out": _is_outvoted(audit, failure),
        "in-a-logarithm": mismatch.role.endswith(("`ln`", "`log`", "`lg`", "`lb`")),
        "fitted-power": any(
            _is_fitted(own.children[1]) for own in tree.find(Kind.POWER, *pair) if own.children[0].free
        ),
    }


def _lacks_a_factor(audit: Audit, failure: Failure) -> bool:
    """Whether it needs one more of its own quantities, or one in place of another. Guessed letters mostly would."""
    residual = failure.mismatch.residual
    if (
        failure.trust < Trust.NAMED
        or audit.unity(failure.relation.setting)
        or any(map(is_bare, failure.mismatch.among))
    ):
        return False
    if len(failure.blamed) < 2:
        return False
    inside = [failure.chosen[name].dimension for name in failure.blamed & failure.mismatch.node.free]
    moved = [one / other for one, other in combinations(inside, 2)]
    return any(
        own in (residual, residual**-1) for own in (*(each.dimension for each in failure.chosen.values()), *moved)
    )


def _drops_a_guess(repair: Repair, failure: Failure) -> bool:
    meaning = failure.chosen.get(failure.relation.key(repair.base))
    return repair.new == 0 and meaning is not None and meaning.trust < Trust.CONFIRMED


def _is_fitted(exponent: Node) -> bool:
    own = tree.unsigned(exponent)
    return own.kind == Kind.NUMBER and "." in own.text and not own.text.endswith(".5")


def _has_lone_variable(mismatch: MismatchError, quantities: set[str]) -> bool:
    """Whether a differential equation has a term with no coefficient, as the drag in `m \\dot v = m g - v`."""
    varying = {name for node in tree.find(Kind.DERIVATIVE, *mismatch.among) for name in node.free}
    pair = (mismatch.node, mismatch.reference or mismatch.node)
    return bool(varying) and any(
        term.free & quantities <= varying and term.size < 5 and term.kinds.isdisjoint((Kind.DERIVATIVE, Kind.NABLA))
        for term in pair
    )


def _is_outvoted(audit: Audit, failure: Failure) -> bool:
    """Whether two terms with different symbols agree with each other, in its sum or further along its chain."""
    relation, mismatch = failure.relation, failure.mismatch
    is_outer = any(own is mismatch.node for side in failure.sides for own in tree.terms_of(side))
    later = [own for own in audit.walk.relations if own.chain == relation.chain and own.position > relation.position]
    further = [term for own in later[:2] for term in tree.terms_of(own.sides[1])] if is_outer else []
    held = {name: audit.meanings.held(name, relation.item, relation.chain) for own in later[:2] for name in own.names}
    held |= {name: best_of(own) for name, own in failure.options.items()}
    chosen = {name: own[0] for name, own in held.items() if own} | dict(failure.chosen)
    agreeing = set()
    for term in (*mismatch.among, *further):
        try:
            if term.free and audit.inference(relation, chosen).of(term) == mismatch.wanted:
                agreeing.add(term.free)
        except MismatchError:
            continue
    return len(agreeing) > 1


def _of_letters(audit: Audit, failure: Failure, failures: list[Failure]) -> dict[str, object]:
    """How the same meanings fare in the other equations."""
    relation, meanings = failure.relation, audit.meanings
    others = [
        own for own in failures if own.relation.chain != relation.chain and not own.relation.judged.evidence.holds
    ]
    is_repeat = any(_follows(failure, own) for own in others)
    others = [own for own in others if not _follows(own, failure)]

    def is_disputed(name: str) -> bool:
        stated = relation.statements.about(name, relation.item)
        rivals = (own.relation for own in others if name in own.blamed)
        against = len({own.chain for own in rivals if _is_same_symbol(stated, own.statements.about(name, own.item))})
        own = failure.chosen[name]
        start = {Trust.STATED: 4, Trust.NAMED: 2}.get(own.trust, 0)
        return 2 * against > start + meanings.support(name, own.code, relation.chain)

    behind = [
        failure.chosen[name].score - other.score
        for name in failure.blamed
        for other in failure.options.get(name, ())
        if other.code != failure.chosen[name].code
        and (other.score >= HELD or other.trust == Trust.USUAL or not other.votes)
        and audit.mismatch(relation, {**failure.chosen, name: other}, failure.sides) is None
    ]
    fits, misfits = len(meanings.fitting - {relation.chain}), len({own.relation.chain for own in others})
    is_guess = failure.trust < Trust.NAMED
    return {
        "disputed-letter": any(map(is_disputed, failure.blamed)),
        "other-meaning": behind and min(behind) <= CLOSE,
        "rare-meaning": behind and min(behind) > CLOSE,
        "others-fit": fits >= MANY_FITS and fits > 2 * misfits,
        "none-misfits": is_guess and failure.repairs and not misfits,
        "inferred-from-usage": any(_rests_on_usage(failure.chosen[name]) for name in failure.blamed),
        "repeated-mismatch": is_repeat,
        "others-misfit": failure.trust < Trust.STATED and misfits > max(fits, 1),
    }


def _rests_on_usage(meaning: Meaning) -> bool:
    bases = {own.basis for own in meaning.dimension.sources}
    return meaning.votes == 1 and meaning.trust == Trust.INFERRED and {Basis.EQUATION, Basis.USAGE} <= bases


def _follows(later: Failure, earlier: Failure) -> bool:
    """Whether it is the next line, and only carries the same slip on."""
    is_next = (
        0 < later.relation.chain - earlier.relation.position <= 2 and later.relation.item - earlier.relation.item <= 2
    )
    is_deduced = later.relation.item == earlier.relation.item or not DEDUCED.isdisjoint(later.relation.step.cues)
    return is_next and is_deduced and is_product_of(later.mismatch.residual, [earlier.mismatch.residual])


def _is_same_symbol(one: Statement | None, other: Statement | None) -> bool:
    """It is not, if the text has explained it anew between the two places."""
    return one == other or not any(own and own.is_explained and own.dimension is None for own in (one, other))


def _of_constants(audit: Audit, failure: Failure) -> dict[str, object]:
    missing = missing_constants(audit, failure)
    is_explicit = {own.basis for own in failure.mismatch.residual.sources} <= {Basis.UNIT, Basis.CONSTANT}
    is_usual = missing and all(not own.topic or own.topic in audit.topics for own in missing)
    chains = [{chain for name in own.symbols[:2] for chain in audit.printed_names.get(name, ())} for own in missing]
    return {
        "dropped-constant": is_usual and not is_explicit and not failure.relation.setting.system,
        "constant-kept": is_usual and all(len(own) > 2 for own in chains),
    }


def missing_constants(audit: Audit, failure: Failure) -> list[systems.Constant]:
    """The fewest of those that it does not print, whose powers would make it fit."""
    residual, unity = failure.mismatch.residual, audit.unity(failure.relation.setting)
    is_inferred = any(source.basis == Basis.EQUATION for source in residual.sources)
    absent = (
        list(systems.DROPPED) if is_inferred and not failure.repairs else systems.absent_from(failure.relation.names)
    )
    # The two constants of the vacuum would together stand in for c.
    usual = [own for own in absent if (not own.topic or own.topic in audit.topics) and own.unit != "H/m"]
    groups = [*([own] for own in absent), *map(list, combinations(usual, 2)), *map(list, combinations(usual, 3))]
    return next((own for own in groups if is_product_of(residual, (*unity, *(each.dimension for each in own)))), [])
