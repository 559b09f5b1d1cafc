"""A trained ranker: several scorers propose items, and boosted trees order them."""
