"""Writing a first spec, checking a spec, and documenting its options."""
