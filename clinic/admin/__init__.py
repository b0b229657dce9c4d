"""The Django admin: the review of labels, and accounts."""

from clinic.admin import accounts, annotations, disagreements

__all__ = ["accounts", "annotations", "disagreements"]
