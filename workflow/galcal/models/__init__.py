"""The models that can be calibrated, behind one interface."""
