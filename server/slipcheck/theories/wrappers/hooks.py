"""What this theory plugs into the core."""

from slipcheck.theories.wrappers.doubts import doubt_agreement, examine, explain_difference, signs
from slipcheck.theories.wrappers.model import write_out_wrappers
from slipcheck.theories.wrappers.reading import read_wrapper
from slipcheck.theory import Theory

THEORY = Theory(
    read_wrapper,
    write_out=write_out_wrappers,
    examine=examine,
    doubt_agreement=doubt_agreement,
    explain_difference=explain_difference,
    signs=signs,
)
