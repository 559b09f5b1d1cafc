"""Measuring methods: the protocols, over shared metrics, runs and statistics."""
