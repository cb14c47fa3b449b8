"""A quick renderer of rooms, which gives a picture with its true depth."""
