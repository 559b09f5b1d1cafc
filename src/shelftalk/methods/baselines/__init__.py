"""Plain rankers that any other method should beat."""
