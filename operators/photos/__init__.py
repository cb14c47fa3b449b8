"""The operators of a photograph."""
