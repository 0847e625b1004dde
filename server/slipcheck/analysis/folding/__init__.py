"""The walk through a passage that judges its claims and keeps its facts."""
