"""Vector calculus in spherical, cylindrical and polar coordinates."""
