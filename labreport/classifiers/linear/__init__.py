"""Linear discriminant functions."""
