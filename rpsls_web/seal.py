"""A hash commitment scheme, which shows that the computer threw before the player.

The *proof* of a round is "<computer's throw>:<nonce>", and its *seal* is the SHA-256
digest of that text: the seal is the commitment, and the proof is its opening. The
player sees the seal before throwing and the proof afterwards. Without the *nonce*, five
guesses would brute-force a seal. The player can read the cookie, so the next throw and
nonce are not stored there. They are derived on demand, as HMACs of the round name under
the secret key.
"""

import hashlib
import hmac
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from .rules import Throw


class SealedThrow(NamedTuple):
    """The computer's throw for one round, with the nonce that hides it."""

    throw: Throw
    nonce: str

    @property
    def proof(self) -> str:
        """The text to reveal once the round is played."""
        return f"{self.throw.slug}:{self.nonce}"

    @property
    def seal(self) -> str:
        """The digest to show before the round is played."""
        return hashlib.sha256(self.proof.encode()).hexdigest()


def seal_throw(
    secret_key: bytes, round_name: str, choose_throw: Callable[[Random], Throw]
) -> SealedThrow:
    """Choose and seal the computer's throw for the round `round_name`.

    `choose_throw` receives a seeded RNG, so the result is deterministic, but
    unpredictable without `secret_key`.
    """
    # Separate labels, so that a revealed nonce leaks nothing about any seed.
    seed = hmac.digest(secret_key, f"draw:{round_name}".encode(), "sha256")
    nonce = hmac.digest(secret_key, f"nonce:{round_name}".encode(), "sha256")
    return SealedThrow(choose_throw(Random(seed)), nonce[:16].hex())
