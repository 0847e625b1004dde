"""The dimension check."""
