"""Atomic writes, fingerprints and the cache."""
