"""Small pieces that every app shares."""
