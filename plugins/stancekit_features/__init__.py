"""The built-in features. Each is a plugin that uses only stancekit's public names."""
