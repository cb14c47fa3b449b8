"""Billboard clouds: the same look, from a few alpha-cut rectangles."""
