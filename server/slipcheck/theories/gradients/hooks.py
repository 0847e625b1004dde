"""What this theory plugs into the core."""

from slipcheck.theories.gradients.check import examine
from slipcheck.theories.gradients.reading import read_factor
from slipcheck.theories.gradients.shapes import write_out
from slipcheck.theory import Theory

THEORY = Theory(read_factor, write_out=write_out, examine=examine)
