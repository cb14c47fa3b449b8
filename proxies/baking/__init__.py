"""Textures from an asset, on the CPU: drawing its triangles, sampling its look, and laying out an atlas."""
