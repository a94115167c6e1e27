"""Classifiers that estimate the parameters of class densities."""
