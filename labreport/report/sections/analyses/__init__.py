"""The tables and sentences about analysis runs."""
