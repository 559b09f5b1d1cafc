"""PECRS: one decoder with adapters, for items and dialogues alike."""
