"""Look at a source, and tell exactly what has changed in it."""
