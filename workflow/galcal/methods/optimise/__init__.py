"""Optimisers that propose the next runs from those already made."""
