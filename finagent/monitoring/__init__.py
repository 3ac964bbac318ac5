"""Reports whether the service is working."""
