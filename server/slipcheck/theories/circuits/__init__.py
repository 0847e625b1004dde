"""The notation of circuits: phasors in polar form, and impedances in parallel."""
