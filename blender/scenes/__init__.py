"""A scene as a hierarchy of objects, whose transforms and names are the truth."""
