"""The use cases. The command line is one client of them, and a notebook another."""
