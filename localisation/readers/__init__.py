"""Files as people save them, in; recordings, labels and tables, out."""
