"""DREAMS(EA): remembered cases take the place of the search."""
