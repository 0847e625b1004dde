"""What this theory plugs into the core."""

from slipcheck.theories.proportion.check import examine
from slipcheck.theories.proportion.subject import gather, makes_claim
from slipcheck.theory import Theory

THEORY = Theory(gather=gather, makes_claim=makes_claim, examine=examine)
