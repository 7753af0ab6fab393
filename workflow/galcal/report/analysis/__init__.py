"""What follows from a calibration: forecasts, sensitivity and tension."""
