"""Outside verifiers, for the steps that the CAS leaves undecided. Their word is only ever a suspicion."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from slipcheck.engine.workers import JobError
from slipcheck.pooling.noise import Noise, Pool
from slipcheck.programs import ProgramError, run_program
from slipcheck.services.localization.result import LocalizeError, Method
from slipcheck.settings import FILE_NAME, Program, Settings

LARGEST_POOL, MOST_STEPS, QUERIES_PER_STEP = 8, 512, 3
LARGEST_PRIOR = 0.25
# The stated error rates are never known well enough to support more confidence than this.
LEAST_DOUBT = 0.01


class Question(NamedTuple):
    """One step, as a verifier sees it."""

    latex: str
    context: tuple[str, ...] = ()


class Opinion(NamedTuple):
    probability: float
    suspected: bool
    message: str


Verifier = Callable[[Sequence[Question]], bool | None]


def find_verifier(settings: Settings, name: str, allow_run: bool) -> Program:
    """Raises ProgramError."""
    program = next((program for program in settings.verifiers if program.name == name), None)
    if program is None:
        known = ", ".join(f"`{program.name}`" for program in settings.verifiers)
        hint = f"choose from {known}" if known else f"add `[verifiers.{name}]` to {FILE_NAME}"
        if settings.problems:
            hint = f"{settings.path}:{settings.problems[0][0]}: {settings.problems[0][1]}"
        raise ProgramError(f"there is no verifier `{name}`; {hint}")
    if not allow_run:
        action = "run a program" if program.command else "use the network"
        raise ProgramError(f"the verifier `{name}` would {action}; allow that with --allow-run, or in the editor")
    return program


def connect(program: Program, cancelled: Callable[[], bool] = lambda: False) -> Verifier:
    """The verifier raises ProgramError if it gives no answer."""
    if program.command:
        return partial(_ask_command, program, cancelled)
    # The HTTP client is slow to import, and is rarely needed.
    from slipcheck.services.localization.chat import Chat

    chat = Chat(program, cancelled)
    return lambda questions: chat.judge([(question.latex, question.context) for question in questions])


def _ask_command(program: Program, cancelled: Callable[[], bool], questions: Sequence[Question]) -> bool | None:
    request = json.dumps({"schema": 1, "steps": [question._asdict() for question in questions]})
    # A verifier may well be a wrapper around a service, so unlike an oracle it keeps the network.
    output = run_program(program, request.encode(), network=True, cancelled=cancelled)
    try:
        answer = json.loads(output)["faulty"]
    except (ValueError, KeyError, TypeError, RecursionError):
        answer = "malformed"
    if answer is None or isinstance(answer, bool):
        return answer
    raise ProgramError(f'`{program.name}` must print {{"faulty": true}}, false or null, but printed {output[:80]!r}')


def consult(
    program: Program,
    questions: Mapping[int, Question],
    priors: Mapping[int, float],
    budget: float,
    cancelled: Callable[[], bool],
    note: Callable[[Method, Pool, bool | None], None],
) -> dict[int, Opinion]:
    """An opinion on each step that the verifier gave some answer about. Raises LocalizeError or JobError."""
    from slipcheck.pooling.bayesian import search_noisy

    numbers, verifier, answered = list(questions)[:MOST_STEPS], connect(program, cancelled), set[int]()
    if not numbers:
        return {}

    def ask(pool: Pool) -> bool | None:
        own = tuple(numbers[at] for at in pool)
        try:
            answer = verifier([questions[number] for number in own])
        except ProgramError as error:
            raise (JobError("cancelled") if cancelled() else LocalizeError(str(error))) from None
        note(Method.VERIFIER, own, answer)
        answered.update(() if answer is None else own)
        return answer

    most, noise = int(min(budget, QUERIES_PER_STEP * len(numbers))), Noise(program.false_alarm, program.miss)
    chances = [priors[number] for number in numbers]
    posterior = search_noisy(len(numbers), ask, most, noise, None, chances, 0, LARGEST_POOL, repeat=False)
    return {
        number: _opinion(program.name, chance)
        for number, chance in zip(numbers, posterior, strict=True)
        if number in answered
    }


def _opinion(name: str, chance: float) -> Opinion:
    probability = round(min(max(chance, LEAST_DOUBT), 1 - LEAST_DOUBT), 2)
    if probability > 0.5:
        return Opinion(probability, True, f"`{name}` suspects this step, with probability {probability:.2f}")
    return Opinion(probability, False, f"`{name}` puts the probability of a fault at {probability:.2f}")
