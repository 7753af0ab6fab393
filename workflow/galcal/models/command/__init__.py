"""Any program as the model."""
