"""Backups of the database and the stored files together, and checks of those files."""
