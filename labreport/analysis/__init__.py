"""Clustering, parameter estimation and density estimation, which produce no classifier."""
