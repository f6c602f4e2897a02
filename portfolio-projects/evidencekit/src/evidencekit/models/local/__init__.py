"""The small models that run on this machine: fetching them, converting them, and running them."""
