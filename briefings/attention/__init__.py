"""What the owner has heard and read, how an event is worded for them, and what their ratings suggest."""
