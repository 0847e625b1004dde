"""Tests of a claim. Each returns evidence, and none gives a verdict."""
