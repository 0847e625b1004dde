"""What this theory plugs into the core."""

from slipcheck.theories.regions.coordinates import write_out_regions
from slipcheck.theories.regions.doubts import explain_difference
from slipcheck.theories.regions.reading import read_region_integral
from slipcheck.theories.regions.shapes import gather
from slipcheck.theory import Theory

THEORY = Theory(read_region_integral, gather=gather, write_out=write_out_regions, explain_difference=explain_difference)
