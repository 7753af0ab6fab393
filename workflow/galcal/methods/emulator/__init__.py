"""Emulators: trained on runs, stored and evaluated as plain arrays."""
