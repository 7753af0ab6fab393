"""Ways of choosing runs, behind one interface."""
