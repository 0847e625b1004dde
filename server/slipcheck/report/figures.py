"""The typeset claims and the plots of a page, fetched from the workers."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from slipcheck.engine.plan import Plan, Task
from slipcheck.engine.workers import JobError, Pool
from slipcheck.report.html_prose import phrases_in
from slipcheck.report.wording import slips
from slipcheck.results import Report
from slipcheck.services.localization.graph import Key
from slipcheck.services.questions.curves import Plot

TYPESET = "slipcheck.report.typeset:typeset_passage"
PLOT = "slipcheck.services.questions.plot:plot_passage"
PHRASES = "slipcheck.report.typeset:typeset_phrases"


class Typeset(NamedTuple):
    source: str
    whole: str  # MathML, or nothing if it could not be typeset
    later: str  # for a later link of a chain, the same without its left side


class Figures(NamedTuple):
    typeset: dict[Key, Typeset]
    phrases: dict[Key, dict[str, str]]  # the MathML of what is said of each claim
    plots: dict[Key, Plot]
    failures: set[str]  # why some are missing


def make_figures(report: Report, plan: Plan, phrases: Mapping[Key, set[str]], jobs: int | None) -> Figures:
    refuted = {Key(file.path, claim.line, claim.column) for file in report.files for claim in slips(file)}
    figures = Figures({}, {}, {}, set())

    def draw(task: Task) -> Figures:
        own, passage, deep = Figures({}, {}, {}, set()), task.placed.passage, task.options.deep
        try:
            typeset = pool.run(TYPESET, passage, deep=deep)
            own.typeset.update(_placed(task, typeset))
            # Plotting judges the passage again, so it is done only where there is something to plot.
            if not refuted.isdisjoint(own.typeset):
                own.plots.update(_placed(task, pool.run(PLOT, passage, task.options, deep=deep)))
            # An `expect` directive is a claim too, at its own start.
            signs = [*typeset, *((at, 0) for at in range(passage.lead_in, len(passage.items)))]
            macros = _placed(task, {sign: passage.items[sign[0]].macros for sign in signs})
            said = {key: phrases[key] for key in macros if key in phrases}
            said |= {key: said.get(key, set()) | phrases_in([plot.caption]) for key, plot in own.plots.items()}
            answers = pool.run(PHRASES, [(said[key], macros[key]) for key in said], deep=deep)
            own.phrases.update(zip(said, answers, strict=True))
        except JobError as error:
            own.failures.add(str(error))
        return own

    with ThreadPoolExecutor(len((pool := Pool(jobs)).workers)) as threads, pool:
        # In reverse, because a file that is included twice is reported as it is first read.
        for own in reversed(list(threads.map(draw, plan.tasks))):
            figures.typeset.update(own.typeset)
            figures.phrases.update(own.phrases)
            figures.plots.update(own.plots)
            figures.failures.update(own.failures)
    return figures


def _placed(task: Task, found: Mapping[tuple[int, int], Any]) -> dict[Key, Any]:
    places = {key: task.placed.place(key[0]) for key in found}
    return {
        Key(place.source.path, *place.source.position(place.start + key[1])): found[key]
        for key, place in places.items()
        if place and place.source.path in task.wanted
    }
