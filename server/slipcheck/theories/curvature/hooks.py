"""What this theory plugs into the core."""

from slipcheck.theories.curvature.check import examine
from slipcheck.theories.curvature.reading import read_component, set_scene
from slipcheck.theory import Theory

THEORY = Theory(read_factor=read_component, set_scene=set_scene, examine=examine)
