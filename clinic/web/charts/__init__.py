"""Plotly figures as plain dicts, which are far quicker than plotly's objects."""
