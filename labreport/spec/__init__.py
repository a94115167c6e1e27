"""Parsing and validating a YAML spec, and expanding it into a plan."""
