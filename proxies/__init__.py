"""What is made from a model or a mesh."""
