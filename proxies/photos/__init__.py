"""A photograph as a texture for the surfaces that it shows. Needs numpy and Pillow only."""
