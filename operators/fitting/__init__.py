"""Guided fitting: to a selection, or from a click or a brush stroke."""
