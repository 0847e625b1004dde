"""Code actions. Editors ask for them all the time, so nothing is computed here: that is left to the commands."""

import json
from collections.abc import Iterator

from lsprotocol import types

from slipcheck.engine.run import place_claim
from slipcheck.lsp import comments
from slipcheck.lsp.annotations import LOCALIZE, derivations, search_command
from slipcheck.lsp.diagnostics import Pages, claim_diagnostic
from slipcheck.lsp.notes import Note, further_claims
from slipcheck.lsp.positions import Page
from slipcheck.lsp.projects import UNSAVED, Project, Spot, is_doubted
from slipcheck.report.wording import describe_fix
from slipcheck.results import Claim, Fix, Position, Range, Verdict
from slipcheck.sources.paths import true_path
from slipcheck.sources.source import Source

SERIES, UPSTREAM, DISMISS = "slipcheck.series", "slipcheck.upstream", "slipcheck.dismiss"
KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite]
STEP_DIRECTIVES = {"given": "Take this step as given", "ignore": "Ignore this step"}


def code_actions(
    project: Project, page: Page, pages: Pages, notes: list[Note], start: int, end: int
) -> Iterator[types.CodeAction]:
    source = page.source
    low, high = page.line_around(start)[0], page.line_around(max(start, end - 1))[1]
    here = list(project.spots(source.path, low, high))
    near = [spot for spot in here if spot.place.item.is_formula]
    chosen = [spot for spot in near if _touches(spot, low, high)]
    # The second link that a wrong line breaks is repaired, or silenced, with the first.
    slips = [group for group in _slips(near) if any(spot in chosen for spot in group)]
    undecided = [[spot] for spot in chosen if spot.verdict == Verdict.INCONCLUSIVE and not spot.baselined]
    # A directive that fails is a finding too, although no comment can silence it.
    failed = [[spot] for spot in here if spot not in near and spot.verdict == Verdict.REFUTED]
    doubted = _nearest_first([group for group in (*slips, *undecided, *failed) if is_doubted(group[0].finding)], start)
    claims = [place_claim(spot.unit.task, spot.finding) for spot, *_ in doubted]
    further = further_claims(notes, source.path, claims)
    noted = [own for own in further if low <= (span := page.offsets(own.range))[1] and span[0] <= high]
    for claim in [*claims, *noted]:
        yield from _repair(project, claim, page, pages)
    searches = {LOCALIZE: "Localize faulty steps"} if near or _in_derivation(project, page, low, high) else {}
    for name, title in (searches | ({UPSTREAM: "Localize what this rests on"} if here else {})).items():
        yield _running(search_command(title, name, page, low, high))
    for directive, spot in {spot.finding.outcomes[0].directive: spot for spot in reversed(chosen)}.items():
        if directive and not spot.baselined and (edits := comments.before_step(page, spot, directive)):
            yield _edit(f"Add `{directive}`", page, edits)
    for group in _nearest_first(slips or undecided, start)[:1]:
        for word, title in STEP_DIRECTIVES.items():
            if edits := comments.on_steps(project, page, group, word):
                yield _edit(title, page, edits)
    if claims and (command := dismissal(page, claims[0])):
        yield _running(command)
    formula = project.formula_at(source.path, start)
    if formula and source.text[start:end].strip() and end <= formula[2].start + len(formula[2].item.text):
        command = types.Command(
            title="Expand as a series", command=SERIES, arguments=[page.uri, page.between(start, end)]
        )
        yield types.CodeAction(title=command.title, kind=types.CodeActionKind.RefactorRewrite, command=command)


def dismissal(page: Page, claim: Claim) -> types.Command | None:
    """None for a buffer that is no file."""
    if page.source.path.is_relative_to(true_path(UNSAVED)):
        return None
    arguments = [page.source.path.as_uri(), claim.line, claim.column]
    return types.Command(title="Not a slip: add it to the baseline", command=DISMISS, arguments=arguments)


def repair(page: Page, fix: Fix) -> tuple[str, types.TextEdit]:
    """Its title and its edit. Those of a cell know nothing of the JSON around it."""
    span, source = page.between(*(offsets := page.offsets(fix.range))), page.source.saved
    if page.cells:
        above = page.cell_start(page.cell_at(offsets[0]))
        source = Source(source.path, page.source.text[above:])
        fix = Fix(Range(*(Position(*source.position(at - above)) for at in offsets)), json.loads(f'"{fix.text}"'))
    words = describe_fix(source, fix)
    return words[0].upper() + words[1:], types.TextEdit(range=span, new_text=fix.text)


def _touches(spot: Spot, low: int, high: int) -> bool:
    start, end = spot.span
    return low <= spot.sign <= high or (start <= high and low <= end)


def _nearest_first(groups: list[list[Spot]], offset: int) -> list[list[Spot]]:
    """Each step reaches over both of its sides, but the side that two share belongs to the step that it ends."""

    def distance(spot: Spot) -> tuple[int, bool]:
        start, end, _ = spot.finding.extent or spot.finding.span
        return max(start - (at := offset - spot.place.start), at - end, 0), not spot.span[0] <= offset < spot.span[1]

    return sorted(groups, key=lambda group: min(map(distance, group)))


def _slips(spots: list[Spot]) -> list[list[Spot]]:
    groups: list[list[Spot]] = []
    for spot in spots:
        if spot.verdict == Verdict.REFUTED and spot.finding.repeats and groups:
            groups[-1].append(spot)
        elif spot.verdict == Verdict.REFUTED:
            groups.append([spot])
    return groups


def _in_derivation(project: Project, page: Page, low: int, high: int) -> bool:
    """Also true in the words between two displays, and in a formula whose verdicts are not in yet."""
    path = page.source.path
    units = [unit for unit in project.units if unit.distance(path, low) <= high - low]
    waiting = (place for unit in units if unit.result.stage != "final" for _, place in unit.formulas(path))
    if any(
        place.item.is_formula and place.start <= high and low < place.start + len(place.item.text) for place in waiting
    ):
        return True
    results = {unit.result for unit in units}
    spots = (spot for spot in project.spots(path) if spot.unit.result in results)
    return any(group[0].sign <= high and low <= group[-1].sign for group in derivations(spots))


def _repair(project: Project, claim: Claim, page: Page, pages: Pages) -> Iterator[types.CodeAction]:
    if claim.fix is None:
        return
    title, edit = repair(page, claim.fix)
    # It is not marked as preferred, because editors apply those unseen, and a change of mathematics needs a look.
    action = _edit(title, page, [edit])
    shown = claim_diagnostic(claim, project, page.source.path, pages, {})
    action.diagnostics = [shown[1]] if shown else None
    yield action


def _edit(title: str, page: Page, edits: list[types.TextEdit]) -> types.CodeAction:
    change = types.WorkspaceEdit(changes={page.uri: edits})
    return types.CodeAction(title=title, kind=types.CodeActionKind.QuickFix, edit=change)


def _running(command: types.Command) -> types.CodeAction:
    return types.CodeAction(title=command.title, kind=types.CodeActionKind.QuickFix, command=command)
