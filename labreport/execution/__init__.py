"""Loading a spec with its data, and running its experiments."""
