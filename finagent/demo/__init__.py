"""A fictional portfolio, for trying the product with no key and no network."""
