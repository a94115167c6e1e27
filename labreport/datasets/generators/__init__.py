"""Datasets that are drawn from a known distribution."""
