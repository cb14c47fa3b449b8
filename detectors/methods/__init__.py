"""One module for each way of proposing regions."""
