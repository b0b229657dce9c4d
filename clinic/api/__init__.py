"""The REST API. Every request carries a token, and `clinic.access` says what it may do."""
