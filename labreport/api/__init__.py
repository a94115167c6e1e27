"""The public functions of the Python API, which the command line calls."""
