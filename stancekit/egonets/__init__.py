"""Ties, circles and signs."""
