"""The parts of a briefing, each chosen from the frozen pool by a pure function. `compose` joins them."""
