"""Laying a report out as data, drawing it in each format, publishing it, and checking it again later."""
