"""Every limit on input and work. Past one, only that formula or file is refused."""

FILE_BYTES = 8_000_000
INCLUDE_DEPTH = 32
INCLUDES = 5_000
FORMULA_CHARACTERS = 50_000
MACRO_TOKENS = 100_000
NESTING = 60
NUMBER_DIGITS = 2_000
MATRIX_ROWS = 12
DERIVATIVE_ORDER = 8
TREE_NODES = 20_000
SUM_TERMS = 5_000
PRECISION_BITS = 16_384
WORKER_BYTES = 1_500_000_000

# Work is counted in evaluated nodes, so that verdicts do not depend on the machine. The clock is only a backstop.
CLAIM_WORK = 400_000
CLAIM_SECONDS = 8
DEEP_FACTOR = 10


class LimitError(Exception):
    """Input went past a limit. The message names the limit."""
