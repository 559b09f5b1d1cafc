"""A language model names titles from memory, and the catalogue decides which of them exist."""
