"""Index notation: claims are compared component by component, and their indices must balance."""
