"""What this theory plugs into the core."""

from slipcheck.theories.curvilinear.check import examine, explain_difference
from slipcheck.theories.curvilinear.fields import write_out_fields
from slipcheck.theories.curvilinear.reading import read_operator, set_scene
from slipcheck.theory import Theory

THEORY = Theory(
    read_factor=read_operator,
    set_scene=set_scene,
    write_out=write_out_fields,
    examine=examine,
    explain_difference=explain_difference,
)
