"""The one loop: what must happen next, and the jobs that do it."""
