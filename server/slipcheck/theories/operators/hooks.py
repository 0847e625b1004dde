"""What this theory plugs into the core."""

from slipcheck.theories.operators.check import doubt_agreement, examine
from slipcheck.theories.operators.states import write_out_states
from slipcheck.theory import Theory

THEORY = Theory(write_out=write_out_states, examine=examine, doubt_agreement=doubt_agreement)
