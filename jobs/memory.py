"""What jobs keep for the next job in the same process."""

from typing import Any

KEPT: dict[str, Any] = {}  # by the module that keeps it; it may be emptied between any two jobs
