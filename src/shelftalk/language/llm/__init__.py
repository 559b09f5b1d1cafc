"""Understanding and wording by a language model, each checked against the catalogue."""
