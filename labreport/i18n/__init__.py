"""Translation, number formatting and display names."""
