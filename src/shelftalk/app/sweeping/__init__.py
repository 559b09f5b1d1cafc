"""A grid of trials under one protocol, on this machine or on a Ray cluster."""
