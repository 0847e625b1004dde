"""What this theory plugs into the core."""

from slipcheck.theories.units.doubts import doubt_agreement, explain_difference
from slipcheck.theories.units.reading import read_quantity, read_unit
from slipcheck.theories.units.si_values import write_out_units
from slipcheck.theories.units.spoken import declare
from slipcheck.theory import Theory

THEORY = Theory(
    read_quantity,
    read_unit,
    declare=declare,
    write_out=write_out_units,
    doubt_agreement=doubt_agreement,
    explain_difference=explain_difference,
)
