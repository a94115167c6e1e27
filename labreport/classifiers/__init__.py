"""Estimators, their fitted models, and the decision rule."""
