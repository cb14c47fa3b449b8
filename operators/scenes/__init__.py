"""Finding, correcting and exporting a scene."""
