"""UniCRS: frozen backbones, steered by prompts made from a knowledge graph."""
