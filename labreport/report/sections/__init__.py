"""The generated sections of a report."""
