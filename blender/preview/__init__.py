"""A picture of a result. It is drawn with numpy, which needs no graphics card and is quicker than a ray tracer."""
