"""Methods compared on a study folder, as the papers compare them. See docs/evaluation.md."""
