"""The built-in reader, which needs no model."""
