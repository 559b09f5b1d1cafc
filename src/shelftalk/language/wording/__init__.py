"""Putting states, lists and facts into English."""
