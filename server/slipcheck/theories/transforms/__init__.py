"""Laplace, Fourier and Z transforms, convolution, and the step and delta functions that go with them."""
