"""Which letters of a claim are curvilinear coordinates, and the geometry of each system."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from slipcheck.expr import tree
from slipcheck.expr.facts import Facts
from slipcheck.expr.tree import ONE, ZERO, Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.lower.domains import symbols_of
from slipcheck.theories.curvilinear.reading import ANGLES, CYLINDRICAL, NAMED, POLAR, RADII, SPHERICAL, SYSTEM

POSITIONS = frozenset({r"\mathbf{r}", r"\vec{r}"})
SUBSCRIPT = re.compile(r"_\{(\\?[a-z]+|R)\}$")
THETAS, PHIS = ANGLES[:2], ANGLES[2:]


class Axis(NamedTuple):
    name: str
    scale: Node  # the length of a unit step in the coordinate
    direction: tuple[Node, ...]  # the Cartesian components of its unit vector


class System(NamedTuple):
    kind: str
    radius: str
    azimuth: str
    colatitude: str = ""

    def axes(self) -> tuple[Axis, ...]:
        radius, (cosine, sine) = tree.symbol(self.radius), _turn(self.azimuth)
        around = (tree.negate(sine), cosine, ZERO)
        if self.kind != SPHERICAL:
            plane = Axis(self.radius, ONE, (cosine, sine, ZERO)), Axis(self.azimuth, radius, around)
            return (*plane, Axis("z", ONE, (ZERO, ZERO, ONE)))[: 2 if self.kind == POLAR else 3]
        up, out = _turn(self.colatitude)
        return (
            Axis(self.radius, ONE, (tree.multiply(out, cosine), tree.multiply(out, sine), up)),
            Axis(self.colatitude, radius, (tree.multiply(up, cosine), tree.multiply(up, sine), tree.negate(out))),
            Axis(self.azimuth, tree.multiply(radius, out), around),
        )

    def position(self) -> tuple[Node, ...]:
        x, y, z = (tree.multiply(tree.symbol(self.radius), own) for own in self.axes()[0].direction)
        return x, y, tree.symbol("z") if self.kind == CYLINDRICAL else z


def _turn(angle: str) -> tuple[Node, Node]:
    return tree.function("cos", tree.symbol(angle)), tree.function("sin", tree.symbol(angle))


def direction_of(name: str) -> str:
    """The coordinate along which `\\hat r` or `\\mathbf e_\\theta` points, or nothing."""
    if not (r"\hat" in name or is_bold(name)) or "'" in name or "^" in name:
        return ""
    letter, below = core_letter(name), SUBSCRIPT.search(name)
    if below:
        return below[1] if letter in ("e", "u", "a", "i") else ""
    return letter if r"\hat" in name and "_" not in name else ""


def stated_kind(facts: Facts) -> str:
    system = dict(facts.scene).get(SYSTEM)
    return system.left.text if system else ""


def _named(facts: Facts) -> list[str]:
    listed = dict(facts.scene).get(NAMED)
    names = [own.text for own in listed.right.children if own.text != "t"] if listed else []
    return names if len(names) in (2, 3) and names[0] in RADII and names[1] in ANGLES else []


def _shown(nodes: Sequence[Node]) -> set[str]:
    """The letters that are used as only a coordinate is. Elsewhere `\\phi` may be a potential and `\\rho` a density."""
    names = symbols_of(nodes)
    turned = (call for call in tree.find(Kind.FUNCTION, *nodes) if call.text in ("sin", "cos", "tan", "cot"))
    found = {name for call in turned for name in call.free if name in ANGLES} | set(map(direction_of, names))
    found |= {own.text for part in tree.find(Kind.DERIVATIVE, *nodes) for own in part.children[1:]}
    return found | {below[1] for name in names if (below := SUBSCRIPT.search(name))}


def find_system(nodes: Sequence[Node], facts: Facts) -> System | None:
    kind, named, nablas = stated_kind(facts), _named(facts), tree.find(Kind.NABLA, *nodes)
    if not (nablas or kind or named):
        return None
    names = symbols_of(nodes)
    directions = set(map(direction_of, names))
    if not nablas and directions.isdisjoint((*RADII, *ANGLES)):
        return None
    inside, shown = symbols_of(nablas), _shown(nodes)
    has_vectors = any(is_bold(name) and not direction_of(name) for name in inside)
    likely = [*(own for own in RADII if own in shown), *named[:1], *({"r"} & names)]
    likely += [own for own in RADII[1:4] if own in inside and kind and not has_vectors]
    radius = next((own for own in likely if own in names | directions), next(iter(likely), "r"))
    angles = [own for own in ANGLES if own in shown or (own in named and own in inside and radius in names)]
    if not (kind or named) and not _needs_no_words(nablas, names, shown, facts):
        return None
    if radius not in inside | shown and not angles:
        return None
    if len(named) == 3:
        listed = CYLINDRICAL if named[2] == "z" else SPHERICAL
        kind, named = kind or listed, named if kind in ("", POLAR, listed) else []
        kind = listed if kind == POLAR else kind
    angles += [own for own in named if own in ANGLES and own not in angles]
    theta, phi = (next((own for own in angles if own in letters), "") for letters in (THETAS, PHIS))
    if theta and phi and kind != CYLINDRICAL:
        kind = SPHERICAL
    elif "z" in shown and (kind == POLAR or (not kind and angles)):
        kind = CYLINDRICAL
    kind = kind or (POLAR if named or "dimension 2" in facts.topics else SPHERICAL)
    if kind != SPHERICAL:
        return System(kind, radius, phi or theta or "azimuth~")
    system = System(kind, radius, phi or "azimuth~", theta or "colatitude~")
    return _swapped(system) if _measures_from_pole(phi, radius, nodes, facts) else system


def _needs_no_words(nablas: list[Node], names: set[str], shown: set[str], facts: Facts) -> bool:
    """Under nabla, `r` is the distance from the origin. The core knows it as the length of a bold `r`."""
    if "r" in facts.symbols.named("constant") or (not names.isdisjoint("xy") and "r" not in map(direction_of, names)):
        return False
    is_inside = any("r" in own.free and own.text != "grad" for own in nablas)
    return "r" in shown or (is_inside and names.isdisjoint(POSITIONS))


def _measures_from_pole(phi: str, radius: str, nodes: Sequence[Node], facts: Facts) -> bool:
    """Calculus books swap the angles. Only the one from the pole gives the height, or has its sine in a denominator."""
    heights = [fact.right for fact in facts.definitions if fact.name == "z"]
    below = [part.children[1] for part in tree.find(Kind.DIVIDE, *nodes)]
    telling = {name for call in tree.find(Kind.FUNCTION, *(heights or below)) for name in call.free} & {*ANGLES}
    return telling == {phi} if heights or (telling and not _named(facts)) else radius == r"\rho"


def _swapped(system: System) -> System:
    return system._replace(azimuth=system.colatitude, colatitude=system.azimuth)


def rivals(system: System, facts: Facts, names: frozenset[str]) -> list[System]:
    """The other systems that the text may mean. Some physicists call spherical coordinates polar."""
    angles = sorted(filter(None, system[2:]), key=lambda name: "~" in name)
    # Those who swap the angles seldom use their unit vectors.
    found = [_swapped(system)] * (system.kind == SPHERICAL and {*ANGLES}.isdisjoint(map(direction_of, names)))
    is_stale = any(not fact.firm for name, fact in facts.scene if name == SYSTEM)
    if is_stale or (not _named(facts) and stated_kind(facts) in ("", POLAR)):
        found += [System(POLAR, system.radius, angles[0]), System(CYLINDRICAL, system.radius, angles[0])]
        found += [System(SPHERICAL, system.radius, "azimuth~", angles[0])]
    return [own for own in found if own != system]
