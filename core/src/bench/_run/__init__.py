"""From samples to stored replies and scores."""
