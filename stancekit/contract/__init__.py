"""What a feature is given, and what it gives back."""
