"""The numba core: arrays in, a Model out. Importing this package loads none of it."""
