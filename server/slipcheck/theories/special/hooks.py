"""What this theory plugs into the core."""

from slipcheck.theories.special.check import examine, makes_claim
from slipcheck.theories.special.notation import read_special
from slipcheck.theories.special.ranges import gather
from slipcheck.theory import Theory

THEORY = Theory(read_special, gather=gather, makes_claim=makes_claim, examine=examine)
