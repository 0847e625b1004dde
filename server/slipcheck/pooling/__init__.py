"""Group testing over an abstract verifier. Knows no LaTeX. Only `localize` and its result are public."""

from slipcheck.pooling.search import Result, localize

__all__ = ["Result", "localize"]
