"""What this theory plugs into the core."""

from slipcheck.theories.recurrences.check import examine
from slipcheck.theories.recurrences.sequences import gather
from slipcheck.theory import Theory

THEORY = Theory(gather=gather, examine=examine)
