"""Guided fitting and correction: from a model and its input to a new model."""
