"""Typesetting LaTeX formulas."""
