"""DREAMS as published: a model tracks the state, imagines the user and rewrites the query."""
