"""The page that draws the graph, and its small server."""
