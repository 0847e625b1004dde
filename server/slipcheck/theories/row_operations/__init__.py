"""The arrows between the matrices of a Gaussian elimination."""
