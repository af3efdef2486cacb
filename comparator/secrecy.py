"""Which parameters may be shown. Secrets have too many spellings to list, so only the plainly harmless are."""

import re
from collections.abc import Mapping

from comparator.text import without_credentials

HIDDEN = "differs"
_SECRET_WORD = re.compile(
    r"(?i)secret|passw|passphrase|passcode|pwd|credential|auth(?!or(?!i[sz]))|bearer|cookie|signature|private|salt"
    r"|token(?!s|i[sz])|(?:api|access|account|license)_?key|(?<![a-z])(?:keys?|pass|pw|pin|sas|sig|dsn|jwt|otp)(?![a-z])"
)
_PLAIN_VALUE = re.compile(r"[\w .,:=+/'\"()\[\]{}-]{0,120}")
_RANDOM_LOOKING = re.compile(r"[A-Za-z0-9+/]{33}|(?=[A-Za-z]{0,15}\d)(?=\d{0,15}[A-Za-z])[A-Za-z0-9]{16}")
_NUMBER = re.compile(r"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?")


def names_a_secret(text: str) -> bool:
    return bool(_SECRET_WORD.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)))


def shown_parameter(key: str, parameters: Mapping[str, str]) -> str | None:
    return shown_value(key, parameters[key]) if key in parameters else None


def shown_value(key: str, value: str) -> str:
    if names_a_secret(key):
        return HIDDEN
    if _NUMBER.fullmatch(value):
        return value
    plain = _PLAIN_VALUE.fullmatch(value) and "//" not in value and not _RANDOM_LOOKING.search(value)
    return value if plain and not names_a_secret(value) else HIDDEN


def loggable_value(key: str, value: str) -> str:
    """For an estimator's own parameters, which are logged unless they look secret."""
    return "***" if names_a_secret(key) or names_a_secret(value) else without_credentials(value)
