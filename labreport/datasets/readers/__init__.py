"""The built-in data formats."""
