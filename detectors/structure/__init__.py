"""What a scan shows: storeys, rooms, walls and openings, declared features, and trained objects."""
