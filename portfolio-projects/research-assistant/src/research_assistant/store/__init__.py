"""Storage: repositories behind one unit of work. Only `home.py` knows that it is SQLite and files."""
