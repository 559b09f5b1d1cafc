"""ReFICR: one instruction-tuned decoder that retrieves, ranks, chooses an action and replies."""
