"""The pages, one module each. They read the database, and never call a model or the network."""
