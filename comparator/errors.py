"""The ways a command can fail through no fault of ours."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class StoreError(RuntimeError):
    """MLflow could not be reached, or refused a request."""


class LacksEvidence(InputError):
    """More must be known before anything can be decided. A gate exits 3 on it, not 2."""
