"""Feature transforms, which are fitted to the training rows before a classifier or an analysis."""
