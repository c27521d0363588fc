"""Reading posts and interactions."""
