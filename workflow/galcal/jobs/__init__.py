"""What the rules run: a module for each stage, each reading only its task's manifest."""

import gc

# Jobs are short, and most of their objects are imported modules that collecting cannot free.
gc.set_threshold(200_000)
