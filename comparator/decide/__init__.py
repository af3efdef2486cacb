"""From pairs to a verdict, a gate's answer or a ranking."""
