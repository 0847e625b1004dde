"""What this theory plugs into the core."""

from slipcheck.theories.dirac.check import doubt_agreement, examine
from slipcheck.theories.dirac.reading import read_gamma, set_scene
from slipcheck.theory import Theory

THEORY = Theory(read_factor=read_gamma, set_scene=set_scene, examine=examine, doubt_agreement=doubt_agreement)
