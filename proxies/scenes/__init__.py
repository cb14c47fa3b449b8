"""What is made of a scene's elements: meshes and floor plans."""
