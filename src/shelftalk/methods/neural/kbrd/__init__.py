"""KBRD: a user is the entities named so far, seen through a knowledge graph."""
