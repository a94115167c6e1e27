"""One writer for each format. Each is imported only when its format is asked for."""
