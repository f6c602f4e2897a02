"""Public collections with a search of their own."""
