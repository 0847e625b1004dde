"""What this theory plugs into the core."""

from slipcheck.theories.thermodynamics.check import examine
from slipcheck.theories.thermodynamics.reading import read_jacobian
from slipcheck.theory import Theory

THEORY = Theory(read_factor=read_jacobian, examine=examine)
