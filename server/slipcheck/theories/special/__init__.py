"""The notation of handbooks of special functions."""
