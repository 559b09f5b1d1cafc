"""The recommenders and rankers, and the table of their names."""
