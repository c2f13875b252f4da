"""What questions read: our graph, joined with what was pulled from Atlas, and its use."""
