"""The project's own compact semi-analytic model. It is not GALFORM."""
