"""Converting the Markdown prose of a spec to document blocks."""
