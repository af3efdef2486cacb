"""Each feature through each interface, timed beside its peer."""
