"""From one YAML spec to a finished pattern-recognition lab report."""

import lazy_loader

# The public names are in __init__.pyi. Each is imported on first use, so a command pays only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
