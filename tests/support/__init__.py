"""Fixtures, builders and data that several test modules share."""
