"""File, cache, process and text utilities that are independent of pattern recognition."""
