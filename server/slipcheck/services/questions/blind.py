"""The job behind `slipcheck oracle`: the blind problem of one `expect matches`. It runs no program."""

from slipcheck.checks.expectations.subject import subject_of
from slipcheck.checks.oracle.question import read_matches
from slipcheck.checks.oracle.review import matches_in, question_for
from slipcheck.document.account import Guard
from slipcheck.document.passages import Passage
from slipcheck.engine.fold import fold_passage
from slipcheck.expr.errors import UndecidedError
from slipcheck.read.directives import DirectiveError
from slipcheck.settings import Options


def blind_problem(passage: Passage, options: Options, items: list[int], guard: Guard) -> tuple[str, str]:
    """The oracle's input, or else the reason why there is none. One of `items` is the directive or its formula."""
    account = fold_passage(passage, options, guard)
    directives = dict(matches_in(account))
    formulas = {own: min(at for at in account.formulas if at > own) for own in directives}
    chosen = [own for own in directives if own in items] or [own for own in directives if formulas[own] in items]
    if not chosen:
        return "", ""
    item = chosen[0]
    try:
        name, _ = read_matches(directives[item], passage.items[item])
        return question_for(account, item, subject_of(account, item), name).text(), ""
    except (DirectiveError, UndecidedError) as error:
        return "", str(error)
