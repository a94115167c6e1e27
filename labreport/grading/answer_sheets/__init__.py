"""Writing, reading and scoring answer sheets."""
