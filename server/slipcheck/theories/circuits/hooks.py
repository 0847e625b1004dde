"""What this theory plugs into the core."""

from slipcheck.theories.circuits.check import examine, explain_difference
from slipcheck.theories.circuits.reading import read_factor, read_parallel, read_polar
from slipcheck.theory import Theory

THEORY = Theory(
    read_factor, read_polar, read_infix=read_parallel, examine=examine, explain_difference=explain_difference
)
