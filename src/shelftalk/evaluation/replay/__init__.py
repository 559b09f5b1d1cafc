"""Replaying recorded dialogues: at each recommendation, a method ranks from the earlier turns."""
