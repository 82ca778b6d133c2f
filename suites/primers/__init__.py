"""The suite of the primers: NumPy, pandas and matplotlib; slopes and the chain rule."""
