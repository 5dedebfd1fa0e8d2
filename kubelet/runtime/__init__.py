"""What a container's command would do. Commands are recognised, and nothing is ever executed."""
