"""Word a change, put it in the inbox, and see that it arrives."""
