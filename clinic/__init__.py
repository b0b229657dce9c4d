"""The Django application: what is stored, the nightly work, and the site."""
