"""Finding the faulty steps of a derivation, with the CAS or an outside verifier."""
