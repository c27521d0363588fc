"""Finding, checking and calling features."""
