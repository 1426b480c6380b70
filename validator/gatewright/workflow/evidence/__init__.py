"""What a stop can need. Evidence is something that the tool itself saw, on this very content."""
