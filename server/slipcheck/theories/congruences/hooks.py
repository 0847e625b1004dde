"""What this theory plugs into the core."""

from slipcheck.theories.congruences.check import examine
from slipcheck.theories.congruences.modulus import gather
from slipcheck.theory import Theory

THEORY = Theory(gather=gather, examine=examine)
