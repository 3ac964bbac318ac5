"""How the phone is reached."""
