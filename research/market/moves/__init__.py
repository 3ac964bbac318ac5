"""Why a price moved: the market's part, its sector's and its own, and the news of that day."""
