"""Class labels and the classes of an experiment."""
