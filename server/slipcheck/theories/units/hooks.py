"""What this theory plugs into the core."""

from slipcheck.theories.units.doubts import explain_difference
from slipcheck.theories.units.reading import read_quantity, read_unit
from slipcheck.theories.units.si_values import write_out_units
from slipcheck.theory import Theory

THEORY = Theory(read_quantity, read_unit, write_out_units, explain_difference=explain_difference)
