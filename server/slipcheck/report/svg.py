"""A plot of two sides as inline SVG. The page's style sheet colours it."""

import math
from collections.abc import Callable, Iterator
from html import escape
from itertools import pairwise

from slipcheck.services.questions.curves import Plot

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 420, 240, 56, 410, 10, 214
FRAME = f'y="{TOP}" height="{BOTTOM - TOP}" viewBox="0 {TOP} {WIDTH} {BOTTOM - TOP}"'
TICKS, GROWTH = 5, 10
Spot = tuple[float, float]
Scale = Callable[[float], float]


def render_plot(plot: Plot) -> str:
    places = [point[0] for point in plot.points]
    low, high = _extent(plot)
    across, up = _scale(places[0], places[-1], LEFT + 6, RIGHT - 6), _scale(low, high, BOTTOM, TOP)
    parts = [f"<title>Both sides against {escape(plot.variable)}</title>"]
    for tick in _ticks(low, high):
        parts.append(f'<path class="grid" d="M{LEFT} {up(tick):.1f}H{RIGHT}"/>')
        parts.append(f'<text x="{LEFT - 6}" y="{up(tick) + 4:.1f}" text-anchor="end">{tick:.5g}</text>')
    for tick in _ticks(places[0], places[-1]):
        if not plot.discrete or tick.is_integer():
            parts.append(f'<path class="grid" d="M{across(tick):.1f} {TOP}V{BOTTOM}"/>')
            parts.append(f'<text x="{across(tick):.1f}" y="{BOTTOM + 16}" text-anchor="middle">{tick:.5g}</text>')
    parts.append(f'<path class="witness" d="M{across(plot.witness):.1f} {TOP}V{BOTTOM}"/>')
    lefts, rights = [left for _, left, _ in plot.points], [right for _, _, right in plot.points]
    for side, values in (("left", lefts), ("right", rights)):
        spots = [
            (across(place), up(value)) if value is not None and abs(up(value) - HEIGHT / 2) < 2 * HEIGHT else None
            for place, value in zip(places, values, strict=True)
        ]
        dotted = [spot for place, spot in zip(places, spots, strict=True) if plot.discrete or place == plot.witness]
        parts.append(f'<g class="{side}">')
        # An inner picture clips what is off the scale.
        parts += [] if plot.discrete else [f"<svg {FRAME}>", *_lines(spots), "</svg>"]
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5"/>' for x, y in filter(None, dotted) if TOP <= y <= BOTTOM]
        parts.append("</g>")
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img">{"".join(parts)}</svg>'


def _lines(spots: list[Spot | None]) -> Iterator[str]:
    """A curve is broken where it has no value, and where it leaps across the whole picture, as at a pole."""
    runs: list[list[Spot]] = []
    for before, spot in pairwise([None, *spots]):
        if spot and before and abs(spot[1] - before[1]) < BOTTOM - TOP:
            runs[-1].append(spot)
        elif spot:
            runs.append([spot])
    return ('<polyline points="{}"/>'.format(" ".join(f"{x:.1f},{y:.1f}" for x, y in run)) for run in runs)


def _crests(values: list[float | None]) -> Iterator[float]:
    """The rounded turning points of a curve. At a pole the turn is a spike."""
    for before, value, after in zip(values, values[1:], values[2:], strict=False):
        if before is not None and value is not None and after is not None and (value > before) != (after > value):
            yield from [value] * (abs(2 * value - before - after) < abs(value) / 4)


def _extent(plot: Plot) -> tuple[float, float]:
    """The values to show: those of the counterexample and of every crest, and all others but the far ends of a pole."""
    values = sorted(value for _, *sides in plot.points for value in sides if value is not None)
    marked = [value for place, *sides in plot.points if place == plot.witness for value in sides if value is not None]
    trimmed = len(values) // 8
    crests = (*_crests([left for _, left, _ in plot.points]), *_crests([right for _, _, right in plot.points]))
    usual = [values[trimmed], values[-trimmed - 1], *marked, *crests]
    spread = max(usual) - min(usual)
    if plot.discrete and marked:
        # A sequence can grow so fast that its last terms would hide the counterexample.
        usual, spread = marked, GROWTH * max(map(abs, marked)) or spread
    kept = [value for value in values if min(usual) - spread <= value <= max(usual) + spread]
    room = (kept[-1] - kept[0]) / 20 or abs(kept[0]) / 20 or 1.0
    return kept[0] - room, kept[-1] + room


def _scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: start + (end - start) * ((value - low) / (high - low) if high > low else 0.5)


def _ticks(low: float, high: float) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    rough = (high - low) / TICKS
    if rough < 1e-300:
        return []
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= rough)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
