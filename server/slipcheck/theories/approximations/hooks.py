"""What this theory plugs into the core."""

from slipcheck.theories.approximations.check import examine, makes_claim
from slipcheck.theories.approximations.regime import gather
from slipcheck.theory import Theory

THEORY = Theory(gather=gather, makes_claim=makes_claim, examine=examine)
