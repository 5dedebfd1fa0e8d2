"""What a real API server does not have: a clock to stop, a log of causes, and a history."""
