"""Seeded scenes with known primitives, and the commands that measure Primitiva on them. See README.md."""
