"""Signals in, rooms out."""
