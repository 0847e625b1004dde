"""Integrals over all space, the sphere, a ball, a disc or a box, worked out as one integral inside another."""
