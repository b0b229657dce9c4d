"""The neural networks: the only package that imports torch."""
