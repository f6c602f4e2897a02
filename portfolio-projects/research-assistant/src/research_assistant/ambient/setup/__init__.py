"""Ways to set a watch up: presets, finding a feed, and other programs' files."""
