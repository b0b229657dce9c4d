"""Rooms in, findings out."""
