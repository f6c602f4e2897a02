"""One example for each extension point."""
