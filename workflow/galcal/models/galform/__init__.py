"""The adapter for the user's own GALFORM checkout."""
