"""What this theory plugs into the core."""

from slipcheck.theories.tensors.balance import review
from slipcheck.theories.tensors.check import examine
from slipcheck.theories.tensors.components import refuse_tensors
from slipcheck.theories.tensors.conventions import set_scene
from slipcheck.theories.tensors.reading import read_tensor
from slipcheck.theory import Theory

THEORY = Theory(read_factor=read_tensor, set_scene=set_scene, write_out=refuse_tensors, examine=examine, review=review)
