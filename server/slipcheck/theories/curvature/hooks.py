"""What this theory plugs into the core."""

from slipcheck.theories.curvature.check import examine
from slipcheck.theories.curvature.reading import gather, read_component, set_scene
from slipcheck.theory import Theory

THEORY = Theory(read_factor=read_component, gather=gather, set_scene=set_scene, examine=examine)
