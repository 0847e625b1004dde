"""What this theory plugs into the core."""

from slipcheck.theories.probability.check import examine
from slipcheck.theories.probability.declaring import declare
from slipcheck.theories.probability.model import write_out
from slipcheck.theories.probability.reading import read_factor
from slipcheck.theories.probability.slips import doubt_agreement, explain_difference
from slipcheck.theory import Theory

THEORY = Theory(
    read_factor,
    declare=declare,
    write_out=write_out,
    examine=examine,
    doubt_agreement=doubt_agreement,
    explain_difference=explain_difference,
)
