"""How well ON/OFF states, tests and alerts work. See docs/evidence.md."""
