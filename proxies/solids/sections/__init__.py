"""Cross-sections of a solid, as exact curves."""
