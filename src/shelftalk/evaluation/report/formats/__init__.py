"""One renderer for each kind of file. Each turns a document into text."""
