"""Requests in, and responses out. Each view asks `clinic.access` first."""
