"""DREAMS: tree search over preference states, then refined retrieval."""
