"""The failures that a user can cause."""


class PrimitivaError(Exception):
    """Bad input or a bad request. The message is one line that names the cause."""
