"""What each scheduled task runs."""
