"""Levels of detail: the same look, in fewer triangles."""
