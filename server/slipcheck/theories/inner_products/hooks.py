"""What this theory plugs into the core."""

from slipcheck.theories.inner_products.reading import read_inner_product
from slipcheck.theory import Theory

THEORY = Theory(read_factor=read_inner_product)
