"""The built-in figures of analysis runs."""
