"""Geometry from one photograph."""
