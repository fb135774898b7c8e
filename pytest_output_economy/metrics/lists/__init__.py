"""What a tool, a prompt or a resource says to an agent, and what a change to it loses."""
