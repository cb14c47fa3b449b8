"""Features that are declared as patterns in the structure graph, such as walls, stairs and trees."""
