"""Game assets: objects to an `Asset`, what is made from one to objects, and both to files."""
