"""What MESE and PECRS share: one decoder that retrieves, reranks and replies."""
