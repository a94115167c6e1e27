"""Checks that flag a submission for the teacher without changing its score."""
