"""What happens to a company besides its results: the kinds of event, their terms, and their wording."""
