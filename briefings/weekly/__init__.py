"""The weekly review: a fixed template over what is stored. No model writes any of it."""
