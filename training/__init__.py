"""The reader's labelled data, and the recipe that turns it into a model."""
