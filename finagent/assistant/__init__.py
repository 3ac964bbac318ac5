"""What `finagent mcp` lets the owner's own assistant read."""
