"""Semantic comparison of two sets of results."""
