"""The ways in which an evaluation can fail. Each message is the reason shown to the user."""


class UndecidedError(Exception):
    """Numbers cannot settle the claim at any point."""


class UndefinedError(Exception):
    """There is no value at this point, though there may be at another."""


class InfiniteError(UndefinedError):
    """The value grows without bound; `sign` is 1 or -1."""

    def __init__(self, sign: int) -> None:
        super().__init__("the value is infinite")
        self.sign = sign


class ShapeError(UndecidedError):
    """Scalars, vectors and matrices that don't fit together."""


class OutOfWorkError(UndecidedError):
    def __init__(self) -> None:
        super().__init__("the budget for this step ran out; try --deep")


class UnreadableError(Exception):
    """Mathematics that cannot be read to its last token. The message is the reason shown to the user."""
