"""What is drawn into the text: a mark after each step, and a count above each derivation."""

from collections.abc import Iterable, Iterator

from lsprotocol import types

from slipcheck.lsp.positions import Page
from slipcheck.lsp.projects import Spot
from slipcheck.results import Verdict

LOCALIZE = "slipcheck.localize"
MARKS = {Verdict.VERIFIED: "✓", Verdict.INCONCLUSIVE: "?"}


def inlay_hints(spots: Iterable[Spot], page: Page, start: int, end: int) -> Iterator[types.InlayHint]:
    for spot in spots:
        at = spot.place.start + spot.finding.span.end
        if spot.verdict in MARKS and start <= at <= end and page.location(at, at).uri == page.uri:
            tooltip = f"{'in the baseline' if spot.baselined else spot.verdict}: {spot.finding.outcomes[0].message}"
            yield types.InlayHint(
                position=page.position(at), label=MARKS[spot.verdict], tooltip=tooltip, padding_left=True
            )


def code_lenses(spots: Iterable[Spot], page: Page) -> Iterator[types.CodeLens]:
    for derivation in derivations(spots):
        steps = [spot for spot in derivation if spot.verdict != Verdict.GIVEN]
        # One step has its own mark, and a line above a sentence would break the paragraph.
        if len(steps) > 1 and any(spot.place.item.kind == "display" for spot in steps):
            verified = sum(spot.verdict == Verdict.VERIFIED for spot in steps)
            title = f"{verified} of {len(steps)} steps verified · Localize"
            start = derivation[0].place.start
            place = page.location(start, start)
            if place.uri == page.uri:
                command = search_command(title, LOCALIZE, page, steps[0].sign, steps[0].sign)
                yield types.CodeLens(range=place.range, command=command)


def derivations(spots: Iterable[Spot]) -> list[list[Spot]]:
    groups: dict[object, list[Spot]] = {}
    for spot in spots:
        if spot.place.item.is_formula:
            groups.setdefault((spot.unit.result, spot.finding.derivation), []).append(spot)
    return list(groups.values())


def search_command(title: str, command: str, page: Page, start: int, end: int) -> types.Command:
    """Its arguments are the lines that the editor shows at these offsets, from 1."""
    place = page.location(start, end)
    arguments = [place.uri, place.range.start.line + 1, place.range.end.line + 1]
    return types.Command(title=title, command=command, arguments=arguments)
