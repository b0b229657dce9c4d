"""How quickly the pages answer. See docs/dashboard.md."""
