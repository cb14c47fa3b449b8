"""Data-driven 3D primitives (Fouhey, Gupta and Hebert 2013), and a small network that refines their votes."""
