"""Classes of objects that are learnt from meshes, and the search for them in a scan."""
