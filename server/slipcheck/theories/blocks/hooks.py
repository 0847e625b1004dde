"""What this theory plugs into the core."""

from slipcheck.theories.blocks.check import examine, write_out_units
from slipcheck.theories.blocks.primes import read_transpose
from slipcheck.theories.blocks.regression import doubt_agreement
from slipcheck.theory import Theory

THEORY = Theory(read_factor=read_transpose, write_out=write_out_units, examine=examine, doubt_agreement=doubt_agreement)
