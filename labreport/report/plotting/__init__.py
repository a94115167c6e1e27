"""Drawing primitives, fonts and image export, on top of matplotlib."""
