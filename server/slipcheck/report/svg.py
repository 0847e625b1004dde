"""A plot of two sides as inline SVG. The page's style sheet colours it."""

import math
from collections.abc import Callable, Iterator
from html import escape
from itertools import groupby

from slipcheck.services.questions.curves import Plot

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 420, 240, 56, 410, 10, 214
TICKS = 5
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
        # Leaving out what is off the scale also breaks the curve at a pole.
        spots = [
            (across(place), up(value)) if value is not None and low <= value <= high else None
            for place, value in zip(places, values, strict=True)
        ]
        dotted = [spot for place, spot in zip(places, spots, strict=True) if plot.discrete or place == plot.witness]
        parts.append(f'<g class="{side}">')
        parts += [] if plot.discrete else _lines(spots)
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5"/>' for x, y in filter(None, dotted)]
        parts.append("</g>")
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img">{"".join(parts)}</svg>'


def _lines(spots: list[tuple[float, float] | None]) -> Iterator[str]:
    for drawn, run in groupby(spots, bool):
        if drawn:
            yield '<polyline points="{}"/>'.format(" ".join(f"{x:.1f},{y:.1f}" for x, y in filter(None, run)))


def _extent(plot: Plot) -> tuple[float, float]:
    """The values to show: those of the counterexample, and all others but the far ends of a pole."""
    values = sorted(value for _, *sides in plot.points for value in sides if value is not None)
    marked = [value for place, *sides in plot.points if place == plot.witness for value in sides if value is not None]
    trimmed = len(values) // 8
    usual = [values[trimmed], values[-trimmed - 1], *marked]
    spread = max(usual) - min(usual)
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
