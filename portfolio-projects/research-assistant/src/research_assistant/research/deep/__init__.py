"""Research that is planned as an outline, dug into with tools, and written section by section."""
