"""Documents: parsed, stored once, read once into signals, and offered as evidence."""
