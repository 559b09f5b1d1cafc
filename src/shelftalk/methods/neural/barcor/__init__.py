"""BARCOR: one encoder-decoder classifies a dialogue over entities, and writes the reply."""
