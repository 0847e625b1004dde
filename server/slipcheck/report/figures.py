"""The typeset claims and the plots of a page, fetched from the workers."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from slipcheck.engine.plan import Plan, Task
from slipcheck.engine.workers import JobError, Pool
from slipcheck.report.wording import slips
from slipcheck.results import Report
from slipcheck.services.questions.curves import Plot

TYPESET = "slipcheck.report.typeset:typeset_passage"
PLOT = "slipcheck.services.questions.plot:plot_passage"
Place = tuple[Path, int, int]  # of a relation sign


class Typeset(NamedTuple):
    source: str
    whole: str  # MathML, or nothing if it could not be typeset
    later: str  # for a later link of a chain, the same without its left side


class Figures(NamedTuple):
    typeset: dict[Place, Typeset]
    plots: dict[Place, Plot]
    failures: set[str]  # why some are missing


def make_figures(report: Report, plan: Plan, jobs: int | None) -> Figures:
    refuted = {(file.path, claim.line, claim.column) for file in report.files for claim in slips(file)}
    figures = Figures({}, {}, set())

    def draw(task: Task) -> Figures:
        own = Figures({}, {}, set())
        try:
            own.typeset.update(_placed(pool, task, TYPESET))
            # Plotting judges the passage again, so it is done only where there is something to plot.
            if not refuted.isdisjoint(own.typeset):
                own.plots.update(_placed(pool, task, PLOT, task.options))
        except JobError as error:
            own.failures.add(str(error))
        return own

    with ThreadPoolExecutor(len((pool := Pool(jobs)).workers)) as threads, pool:
        # In reverse, because a file that is included twice is reported as it is first read.
        for own in reversed(list(threads.map(draw, plan.tasks))):
            figures.typeset.update(own.typeset)
            figures.plots.update(own.plots)
            figures.failures.update(own.failures)
    return figures


def _placed(pool: Pool, task: Task, job: str, *arguments: object) -> dict[Place, Any]:
    found = pool.run(job, task.placed.passage, *arguments, deep=task.options.deep)
    places = {key: task.placed.place(key[0]) for key in found}
    return {
        (place.source.path, *place.source.position(place.start + key[1])): found[key]
        for key, place in places.items()
        if place and place.source.path in task.wanted
    }
