"""The bridge to SymPy. Import it lazily, and only in a worker."""
