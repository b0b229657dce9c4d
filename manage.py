#!/usr/bin/env python
"""The `homegait` command, for a checkout."""

from clinic.cli import main

if __name__ == "__main__":
    main()
