"""From the study file and the store to the next round, and the making of its runs."""
