"""Tests in real editors, and the small editor that the other server tests use."""
