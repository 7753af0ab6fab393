"""Emulators, samplers and search strategies, on plain arrays in the unit cube."""
