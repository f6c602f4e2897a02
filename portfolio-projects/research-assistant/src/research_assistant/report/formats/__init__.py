"""One file for each format that a report is drawn in. None of them knows what a report is about."""
