"""The steps of each graph, and their prompts."""
