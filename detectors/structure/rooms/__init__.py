"""The storeys, rooms, walls, doors and windows of a site."""
