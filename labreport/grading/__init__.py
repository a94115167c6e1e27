"""Grading the submissions of a class against an answer key."""
