"""Exceptions, options, registries and limits, which every other package uses."""
