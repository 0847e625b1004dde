"""What this theory plugs into the core."""

from slipcheck.theories.entries.sums import write_out
from slipcheck.theory import Theory

THEORY = Theory(write_out=write_out)
