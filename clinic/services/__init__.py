"""Each change to what is stored, as a function in a transaction."""
