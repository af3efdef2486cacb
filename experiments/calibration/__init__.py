"""How often each rule promotes an equal model, and how often it finds a real gain."""
