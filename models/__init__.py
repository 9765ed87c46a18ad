"""Spectra in, decisions out. Sorting needs NumPy only; the rest loads when used."""
