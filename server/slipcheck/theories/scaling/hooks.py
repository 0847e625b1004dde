"""What this theory plugs into the core."""

from slipcheck.theories.scaling.check import examine, gather, makes_claim
from slipcheck.theory import Theory

THEORY = Theory(gather=gather, makes_claim=makes_claim, examine=examine)
