"""The pages, one module each. None calls a model, and only a test push reaches the network."""
