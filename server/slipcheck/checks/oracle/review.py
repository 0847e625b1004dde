"""`expect matches NAME within TOLERANCE`: a formula against a program that never saw it. Any doubt is inconclusive."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from slipcheck.checks import witness
from slipcheck.checks.expectations.subject import Subject, budget_for, expectations_in, subject_of
from slipcheck.checks.oracle.answer import Pair, Run, at_place, compare_run, point_at, worst_of
from slipcheck.checks.oracle.question import MATCHES, Question, lower_formula, pose, read_matches
from slipcheck.document.account import Account, Review
from slipcheck.document.step import Sides
from slipcheck.evidence import Evidence, Mark, Reason, Remark, Result, failing, holding, remark, untested
from slipcheck.expr import tree
from slipcheck.expr.errors import Obstacle, UndecidedError, UndefinedError, UnreadableError
from slipcheck.expr.tree import Kind
from slipcheck.findings import Label, Span
from slipcheck.limits import LimitError
from slipcheck.numeric.backends import BALLS, floats, precision
from slipcheck.numeric.compare import BITS
from slipcheck.numeric.evaluate import Budget
from slipcheck.programs import ProgramError, find_executable, run_program
from slipcheck.read.directives import DirectiveError, known_word
from slipcheck.read.reader import readings
from slipcheck.read.readings import Reading
from slipcheck.settings import FILE_NAME, Program

CHECK = "oracle"
MOST_READINGS, HASH_DIGITS = 8, 12
OBSTACLES = (UndecidedError, UnreadableError, LimitError, ProgramError, RecursionError)


def review(account: Account) -> Review:
    result = Review()
    for item, text in matches_in(account):
        result.expectations[item] = judge_match(account, item, text, None, result)
    return result


def judge_match(account: Account, item: int, text: str, subject: Subject | None, result: Review) -> Evidence:
    """The directive's subject is the next formula, unless another is given."""
    # No run is ever remembered: the program may have changed, or anything that it reads.
    result.cacheable = False
    directive = account.passage.items[item]
    try:
        name, tolerance = read_matches(text, directive)
        return _consult(account, item, subject or subject_of(account, item), _program(account, name), tolerance)
    except DirectiveError as error:
        result.problems.append(Label(Span(0, len(directive.text), item), str(error)))
        return _undecided(Obstacle(str(error)))


def matches_in(account: Account) -> list[tuple[int, str]]:
    return [(item, text) for item, text in expectations_in(account) if MATCHES.match(text)]


def question_for(account: Account, item: int, subject: Subject, oracle: str) -> Question:
    """Raises UndecidedError."""
    with account.guard(f"oracle question:{item}") as refusal:
        if reason := refusal or _hindrance(account, subject):
            raise UndecidedError(reason)
        try:
            return pose(account, subject, oracle, budget_for(account))
        except OBSTACLES as error:
            reason = str(error)
    raise UndecidedError(reason)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()


def _hindrance(account: Account, subject: Subject) -> str:
    if account.passage.has_outside_macros:
        return "no oracle is asked about text that uses a macro from outside the project"
    return "the formula may be cut short, or may leave something out" if subject.side.hedged else ""


def _program(account: Account, name: str) -> Program:
    programs = {program.name: program for program in account.options.oracles}
    if not programs:
        raise DirectiveError(f"unknown oracle `{name}`; add `[oracles.{name}]` with a `command` to {FILE_NAME}")
    return programs[known_word(name, programs, "oracle")]


def _consult(account: Account, item: int, subject: Subject, program: Program, tolerance: float) -> Evidence:
    if not account.options.allow_run:
        return _undecided(remark("not-allowed", program.name))
    try:
        request = question_for(account, item, subject, program.name).text()
        # Waiting is left outside the guards: the program has its own limit, and a guard's is for our work.
        digest = _program_digest(program)
        answer = run_program(program, request.encode()).decode("utf-8", "surrogateescape")
    except (UndecidedError, ProgramError) as error:
        return _undecided(Obstacle(str(error)))
    with account.guard(f"oracle answer:{item}") as refusal:
        try:
            run = Run(program.name, lower_formula(subject.node, subject.facts), tolerance, digest, request, answer)
            evidence = _undecided(Obstacle(refusal)) if refusal else _judge(run, subject, account)
        except OBSTACLES as error:
            evidence = _undecided(Obstacle(str(error)))
    note = remark("hashes", *(own[:HASH_DIGITS] for own in (digest, sha256(request), sha256(answer))))
    return evidence._replace(notes=(*evidence.notes, note), marks=(Mark(subject.span, remark("subject")),))


def _program_digest(program: Program) -> str:
    """Of the command's words and of each file that one of them names: the executable, and such as a script."""
    files = [find_executable(program), *program.command[1:]]
    return sha256(json.dumps([program.command, [_file_digest(Path(program.folder, name)) for name in files]]))


def _file_digest(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _judge(run: Run, subject: Subject, account: Account) -> Evidence:
    """It holds if it does under one supported reading, and fails if it does under all that have values here."""
    pairs = compare_run(run, budget_for(account))
    worst = worst_of(pairs)
    if worst.result == Result.HOLDS:
        return _agreement(run, pairs, ())
    if worst.result == Result.UNKNOWN:
        return _undecided(_too_coarse(run, worst))._replace(grounds=(run,))
    for reading, other, compared in _other_readings(run, subject, budget_for(account)):
        result = worst_of(compared).result
        if result == Result.HOLDS and reading.supported:
            return _agreement(other, compared, witness.answers_of(reading))
        if result != Result.FAILS:
            return _undecided(remark("may-match", run.oracle))
    if doubt := _doubt(run, subject, pairs, budget_for(account)):
        return untested(remark("mismatch-but", run.oracle, doubt), check=CHECK)
    found = remark("mismatch", run.oracle, run.tolerance, _both_values(worst))
    return failing(found, check=CHECK, rule="oracle-mismatch", is_demanded=True, grounds=(run,))


def _other_readings(run: Run, subject: Subject, budget: Budget) -> Iterator[tuple[Reading[Sides], Run, list[Pair]]]:
    for reading in islice(readings([subject.side.run], subject.lexicon), 1, MOST_READINGS):
        with suppress(UndecidedError), budget.capped(budget.work // 2) as share:
            other = replace(run, formula=lower_formula(reading.value[0], subject.facts))
            yield reading, other, compare_run(other, share)


def _doubt(run: Run, subject: Subject, pairs: list[Pair], budget: Budget) -> Remark | None:
    """Why a difference may be no slip."""
    worst = worst_of(pairs)
    differing = [pair for pair in pairs if pair.result == Result.FAILS]
    if worst.place and all(
        pair.point.left_reals and not BALLS.is_real(pair.ours) and not pair.theirs.imag for pair in differing
    ):
        return remark("unreal", at_place(worst.place))
    if called := _possible_functions(subject):
        return remark("maybe-function", min(called))
    if lapsed := [fact for fact in run.formula.used if not fact.firm and fact.sign == "="]:
        return remark("lapsed", lapsed[0])
    if ties := [fact for fact in subject.facts.equations if fact.free and fact.free <= worst.place.keys()]:
        return remark("untied", ties[0])
    return None if _is_confirmed(run, worst, budget) else remark("unconfirmed")


def _possible_functions(subject: Subject) -> set[str]:
    """Such as the `K` of `K(x + 1)`, unless the text gives it a value or a range, or the formula also has it bare."""
    known = {name for fact in subject.facts.conditions for name in fact.free}
    known |= {fact.name for fact in subject.facts.definitions} | subject.lexicon.symbols.values
    found: set[str] = set()
    for reading in islice(readings([subject.side.run], subject.lexicon), 1, MOST_READINGS):
        heads = [call.children[0].text for call in tree.find(Kind.CALL, *reading.value)]
        uses = [symbol.text for symbol in tree.find(Kind.SYMBOL, *reading.value)]
        found |= {name for name in heads if heads.count(name) == uses.count(name)}
    return (found & subject.node.free) - known


def _is_confirmed(run: Run, pair: Pair, budget: Budget) -> bool:
    """Whether mpmath finds a difference of the same size, to within two binary digits."""
    backend = floats()
    with precision(backend, 2 * BITS):
        try:
            value = point_at(backend, run.formula, pair.place, budget).scalar(run.formula.sides[0])
        except UndefinedError:
            return False
        size = backend.magnitude(value - pair.theirs)
    return abs(size - BALLS.magnitude(pair.ours - pair.theirs)) <= 2


def _agreement(run: Run, pairs: list[Pair], notes: tuple[Remark, ...]) -> Evidence:
    found = remark("matches", run.oracle, run.tolerance, remark("at-points", len(pairs)) if len(pairs) > 1 else None)
    symbols = json.loads(run.request)["symbols"]
    ranges = tuple(remark("range", _range(domain), (name,)) for name, domain in symbols.items())
    notes += (remark("ranges", ranges[:8]),) * bool(ranges) + (remark("largest-gap", worst_of(pairs).gap),)
    return holding(found, check=CHECK, notes=notes, grounds=(run,))


def _range(domain: dict[str, str | float]) -> str:
    ends = [f"{word} {domain[end]:g}" for end, word in (("low", "from"), ("high", "up to")) if end in domain]
    return f"{domain['kind']} ({' '.join(ends)})" if ends else str(domain["kind"])


def _too_coarse(run: Run, pair: Pair) -> Remark:
    if pair.error:
        return remark("stated-error", run.oracle, run.tolerance, pair.error, _both_values(pair))
    return remark("too-coarse", run.oracle, run.tolerance, _both_values(pair))


def _both_values(pair: Pair) -> Remark:
    values = (pair.ours, BALLS.number(pair.theirs))
    digits = next((n for n in (6, 10) if len({witness.format_value(value, n) for value in values}) > 1), 16)
    return remark("against", *(witness.format_value(value, digits) for value in values), None, at_place(pair.place))


def _undecided(reason: Reason) -> Evidence:
    return untested(reason, check=CHECK)
