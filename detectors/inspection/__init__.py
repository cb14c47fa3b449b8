"""Comparing primitives with their points and with each other. Needs numpy only, so it runs inside Blender."""
