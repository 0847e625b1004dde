"""Sampling, random models and evaluation."""
