"""Quotes in the shape that a broad request asks for, with no language model: a list, steps or a table."""
