"""Calibrate galaxy formation models to observations."""
