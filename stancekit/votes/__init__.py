"""Combining the predictions of several features."""
