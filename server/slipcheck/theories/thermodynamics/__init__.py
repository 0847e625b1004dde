"""Derivatives that name what is held fixed, and the laws that relate them."""
