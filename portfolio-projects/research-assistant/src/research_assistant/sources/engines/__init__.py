"""The built-in search engines, a file for each."""
