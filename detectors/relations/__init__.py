"""What holds between primitives: `finding` reports it, and `regularizing` makes it exact."""
