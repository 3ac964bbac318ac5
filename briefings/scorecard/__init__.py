"""Whether the agent has been right: its calls against what prices did next."""
