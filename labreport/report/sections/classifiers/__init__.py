"""The tables and sentences about classifier runs."""
