"""What this theory plugs into the core."""

from slipcheck.theories.row_operations.check import examine, makes_claim
from slipcheck.theory import Theory

THEORY = Theory(makes_claim=makes_claim, examine=examine)
