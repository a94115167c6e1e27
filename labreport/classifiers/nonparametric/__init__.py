"""Classifiers that use Parzen windows or nearest neighbors."""
