"""The ways in which reading or evaluating a formula can fail."""

from dataclasses import dataclass
from enum import Enum, auto


class Cause(Enum):
    """The kinds of obstacle that a check reacts to."""

    OTHER = auto()
    STOPPED = auto()  # by the limit on time or memory
    NO_POINT = auto()  # the facts contradict each other
    INFINITE = auto()
    INACCURATE = auto()
    DIVERGENT_INTEGRAL = auto()
    DIVERGENT = auto()  # a sum, a product or a limit
    NO_PATTERN = auto()  # in the terms around an ellipsis
    UNEQUAL_ORDERS = auto()  # above and below a derivative's bar
    TOO_MANY_COMPONENTS = auto()
    UNLIKE_TERMS = auto()  # this one and those after it come with shapes
    UNLIKE_FACTORS = auto()
    UNLIKE_SHAPES = auto()
    NOT_A_NUMBER = auto()


@dataclass(frozen=True)
class Obstacle:
    """Why something has no reading or no value. Code looks at the cause; the text is only shown."""

    text: str
    cause: Cause = Cause.OTHER
    shapes: tuple[tuple[int, ...], ...] = ()  # of the values that clash: rows and columns, or nothing for a scalar

    def __str__(self) -> str:
        return self.text

    @property
    def diverges(self) -> bool:
        return self.cause in (Cause.DIVERGENT, Cause.DIVERGENT_INTEGRAL)


OUT_OF_WORK = Obstacle("the budget for this step ran out; try --deep")
TOO_DEEP = Obstacle("the expression is nested too deeply")


def obstacle_of(error: Exception) -> Obstacle:
    """Any error here is raised with an obstacle, or with a text if its cause matters to no check."""
    return error.args[0] if isinstance(error.args[0], Obstacle) else Obstacle(str(error))


class UnreadableError(Exception):
    """Mathematics that cannot be read to its last token. The message is the reason shown to the user."""


class UndecidedError(Exception):
    """Numbers cannot settle the claim at any point."""


class UndefinedError(Exception):
    """There is no value at this point, though there may be at another."""


class InfiniteError(UndefinedError):
    """The value grows without bound; `sign` is 1 or -1."""

    def __init__(self, sign: int) -> None:
        super().__init__(Obstacle("the value is infinite", Cause.INFINITE))
        self.sign = sign


class OutOfWorkError(UndecidedError):
    def __init__(self) -> None:
        super().__init__(OUT_OF_WORK)
