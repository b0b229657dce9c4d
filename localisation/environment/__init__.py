"""Hall or corridor, from short series of signal strength (Dufau et al. 2021).

That paper's hall is a large room, not the hallway of a home.
"""
