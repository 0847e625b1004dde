"""What an edit makes the server check again, and in which order."""

import asyncio
from pathlib import Path

from slipcheck.engine.passage import check_passage
from slipcheck.lsp.projects import attach_results, plan_projects
from slipcheck.lsp.session import Buffer, Session

PATH = Path("/slipcheck-tests/a.tex")
SLIP = "\\[ (a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2 \\]\n"
SECTIONS = "".join(f"\\section{{{n}}}\nPart {n}.\n\\[ {n} + {n} = {2 * n} \\]\n" for n in range(1, 7))


def planned(text, earlier=()):
    projects = plan_projects([(PATH,)], {PATH: text}, [], False)
    attach_results(projects, list(earlier))
    return projects


def checked(text):
    [project] = planned(text)
    for task, result in project.units:
        result.keep(check_passage(task.placed.passage, task.options))
        result.stage = "final"
    return [project]


def test_an_edit_reaches_only_its_own_passage_although_the_others_move():
    [project] = planned(SECTIONS.replace("2 + 2", "\n\n2 + 3"), checked(SECTIONS))
    assert [result.stage for _, result in project.units] == ["final", "waiting", *["final"] * 4]
    assert [spot.line for spot in project.spots(PATH)] == [3, 11, 14, 17, 20]


def test_while_a_passage_waits_its_squiggles_stay_and_its_ticks_go():
    [project] = planned(f"$y$\n\n{SLIP}", checked(f"$x$ and $z$\n\n{SLIP}"))
    [(task, result)] = project.units
    [kept] = result.findings.claims
    assert kept.outcomes[0].verdict == "refuted" and task.placed.passage.items[kept.item].text == SLIP.strip()
    assert not list(project.spots(PATH))


def test_files_of_one_document_are_planned_together_and_others_apart():
    main, other = PATH.with_name("main.tex"), PATH.with_name("other.tex")
    buffers = {main: "\\documentclass{book}\n\\input{a}", other: SLIP, PATH: SLIP}
    projects = plan_projects([(path,) for path in buffers], buffers, [], False)
    assert [project.members for project in projects] == [(main, PATH), (other,)]


def test_passages_nearest_the_edit_come_first():
    async def edit():
        session, orders = Session(lambda: None, print), []
        session.scheduler.want = lambda units, folder: orders.append(units)
        session.open(PATH, Buffer("a", SECTIONS, 1))
        await session.planned(PATH)
        session.edit(PATH, Buffer("a", SECTIONS.replace("6 + 6", "6 + 7"), 2), hold=False)
        await session.planned(PATH)
        return [[place.item.text[3] for unit in units for _, place in unit.formulas(PATH)] for units in orders]

    assert asyncio.run(edit()) == [list("123456"), list("654321")]


def test_a_passage_carries_earlier_unit_systems_and_the_folder_of_its_data():
    part = PATH.parent / "part" / "b.tex"
    buffers = {
        PATH: "We set $c = 1$.\n\\section{Orbit}\n\\input{part/b}",
        part: "% slipcheck: expect conserved along orbit.csv\n$E = v^2$",
    }
    [project] = plan_projects([(PATH,)], buffers, [], False)
    passage = project.plan.tasks[-1].placed.passage
    assert "c = 1" in passage.outline.topics and passage.folder == str(part.parent)
