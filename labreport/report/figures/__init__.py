"""The figure registry and the built-in figures."""
