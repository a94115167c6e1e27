"""Classifiers that scikit-learn fits."""
