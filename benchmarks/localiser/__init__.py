"""How well the localisers find rooms and time crossings. See docs/localiser.md."""
