"""Feedback pages and class reports."""
