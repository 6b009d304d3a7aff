"""The default secret key: a file of 64 hex digits that only its owner can read."""

import os
import re
import secrets
import time
from functools import partial
from pathlib import Path

from platformdirs import user_state_path


class SettingsError(RuntimeError):
    """The game cannot start. The message is one line and names the remedy."""


def load_or_create_key() -> str:
    """Return the key in the user's key file, creating the file on first use."""
    path = get_key_path()
    try:
        if not path.exists():
            create_key(path)
        key = read_key(path)
    except OSError as error:
        raise SettingsError(
            f"Cannot store the secret key in {path} ({error.strerror}). "
            "Free disk space, make it readable and writable, or set RPSLS_SECRET_KEY."
        ) from error
    if not re.fullmatch(rb"[0-9a-f]{64}", key):
        raise SettingsError(
            f"The key file {path} is corrupt. Restore it, or delete it to generate a "
            "new key (which resets all scores), or set RPSLS_SECRET_KEY."
        )
    return key.decode()


def get_key_path() -> Path:
    """Return the key file's path in the user's state directory."""
    try:
        return user_state_path("rpsls-web", appauthor=False) / "secret-key"
    except RuntimeError as error:
        raise SettingsError(
            "There is no home directory to store the secret key in. "
            "Set HOME, or set RPSLS_SECRET_KEY."
        ) from error


def create_key(path: Path) -> None:
    """Write a new key to `path` with mode 0600, unless the file already exists."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Mode "x" never overwrites a file, so concurrent workers agree on the key.
    private_opener = partial(os.open, mode=0o600)
    try:
        with open(path, "x", opener=private_opener) as file:
            file.write(secrets.token_hex(32) + "\n")
    except FileExistsError:
        pass
    except OSError:
        # A full disk leaves an empty file, which the next start would reject.
        path.unlink(missing_ok=True)
        raise


def read_key(path: Path) -> bytes:
    """Read `path`, waiting up to 1 s if another worker is still writing it."""
    for _ in range(20):
        if path.stat().st_size:
            break
        time.sleep(0.05)
    return path.read_bytes().strip()
