"""A room's floor, walls and ceiling, and the boxes that stand in it, from one calibrated photograph."""
