"""A primitive from a click or a brush stroke."""
