"""The words around formulas into cues, topics and declarations."""
