"""Scoring one submission, and diagnosing its wrong answers."""
