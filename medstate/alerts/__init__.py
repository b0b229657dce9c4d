"""What staff should look at. Data arrives a day late, so nothing here is an emergency alarm."""
