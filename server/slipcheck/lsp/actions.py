"""Code actions. Editors ask for them all the time, so nothing is computed here: that is left to the commands."""

import re
from collections.abc import Iterator

from lsprotocol import types

from slipcheck.engine.run import place_claim
from slipcheck.lsp.annotations import derivations, localize_command
from slipcheck.lsp.diagnostics import Pages, claim_diagnostic
from slipcheck.lsp.notes import Note, further_claims
from slipcheck.lsp.positions import Page
from slipcheck.lsp.projects import Project, Spot
from slipcheck.report.wording import describe_fix
from slipcheck.results import Claim, Verdict
from slipcheck.sources.formats import LATEX, format_of

SERIES, UPSTREAM = "slipcheck.series", "slipcheck.upstream"
KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite]
ROW_DIRECTIVES = {"given": "Take this step as given", "ignore": "Ignore this step"}
CODE = re.compile(r"(?:\\.?|[^\\%])*+")


def code_actions(
    project: Project, page: Page, pages: Pages, notes: list[Note], start: int, end: int
) -> Iterator[types.CodeAction]:
    source = page.source
    first, last = source.position(start)[0], source.position(max(start, end - 1))[0]
    low, high = source.offset(first), page.line_end(last)
    near = [spot for spot in project.spots(source.path, low, high) if spot.place.item.is_formula]
    chosen = [spot for spot in near if _touches(spot, low, high)]
    # The second link that a wrong line breaks is repaired, or silenced, with the first.
    slips = [group for group in _slips(near) if any(spot in chosen for spot in group)]
    claims = [place_claim(spot.unit.task, spot.finding) for spot, *_ in slips]
    further = further_claims(notes, source.path, claims)
    for claim in [*claims, *(own for own in further if own.range.start.line <= last and first <= own.range.end.line)]:
        yield from _repair(project, claim, page, pages)
    if near or _in_derivation(project, page, low, high):
        command = localize_command("Localize faulty steps", page, first, last)
        yield types.CodeAction(title=command.title, kind=types.CodeActionKind.QuickFix, command=command)
    if next(project.spots(source.path, low, high), None):
        command = types.Command(
            title="Localize what this rests on", command=UPSTREAM, arguments=[page.uri, first, last]
        )
        yield types.CodeAction(title=command.title, kind=types.CodeActionKind.QuickFix, command=command)
    if not format_of(source.path).has_line_comments:
        return
    undecided = [[spot] for spot in chosen if spot.verdict == Verdict.INCONCLUSIVE]
    for directive, spot in {spot.finding.outcomes[0].directive: spot for spot in reversed(chosen)}.items():
        if directive and spot.verdict != Verdict.VERIFIED:
            yield _edit(f"Add `{directive}`", page, [_line_above(spot.place.start, directive, page)])
    for group in (slips or undecided)[:1]:
        for word, title in ROW_DIRECTIVES.items():
            edits = [_on_row(spot, word, page) for spot in group]
            yield _edit(title, page, [edit for at, edit in enumerate(edits) if edit not in edits[:at]])
    formula = project.formula_at(source.path, start)
    if formula and source.text[start:end].strip() and end <= formula[2].start + len(formula[2].item.text):
        command = types.Command(
            title="Expand as a series", command=SERIES, arguments=[page.uri, page.between(start, end)]
        )
        yield types.CodeAction(title=command.title, kind=types.CodeActionKind.RefactorRewrite, command=command)


def _touches(spot: Spot, low: int, high: int) -> bool:
    start, end, _ = spot.finding.span
    return low <= spot.sign <= high or (spot.place.start + start <= high and low <= spot.place.start + end)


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
    start, end = (page.source.offset(at.line, at.column) for at in (claim.fix.range.start, claim.fix.range.end))
    words = describe_fix(page.source, claim.fix)
    title = words[0].upper() + words[1:]
    # It is not marked as preferred, because editors apply those unseen, and a change of mathematics needs a look.
    action = _edit(title, page, [types.TextEdit(range=page.between(start, end), new_text=claim.fix.text)])
    diagnostic = claim_diagnostic(claim, project, page.source.path, pages, {})
    action.diagnostics = [diagnostic] if diagnostic else None
    yield action


def _edit(title: str, page: Page, edits: list[types.TextEdit]) -> types.CodeAction:
    change = types.WorkspaceEdit(changes={page.uri: edits})
    return types.CodeAction(title=title, kind=types.CodeActionKind.QuickFix, edit=change)


def _on_row(spot: Spot, word: str, page: Page) -> types.TextEdit:
    """A directive at the end of the claim's line, or above it where the line cannot take one."""
    source, line = page.source, page.source.line(spot.line)
    if format_of(source.path) is not LATEX:
        # Only a TeX comment can stand inside mathematics.
        if spot.place.start + len(spot.place.item.text) > page.line_end(spot.line):
            return _line_above(spot.place.start, word, page)
        return _insert(page.line_end(spot.line), " " + format_of(source.path).directive.format(word), page)
    comment = CODE.sub("", line, 1)
    if re.match(r"%+\s*slipcheck", comment, re.IGNORECASE):
        return _line_above(spot.sign, word, page)
    text = f"% slipcheck: {word} " if comment else f" % slipcheck: {word}"
    return _insert(page.line_end(spot.line) - len(comment), text, page)


def _line_above(offset: int, directive: str, page: Page) -> types.TextEdit:
    source = page.source
    number = source.position(offset)[0]
    line = source.line(number)
    indent = line[: len(line) - len(line.lstrip(" \t"))]
    comment = format_of(source.path).directive.format(directive)
    return _insert(source.offset(number), indent + comment + ("\r\n" if "\r\n" in source.text else "\n"), page)


def _insert(offset: int, text: str, page: Page) -> types.TextEdit:
    return types.TextEdit(range=page.between(offset, offset), new_text=text)
