"""The most recent rounds of a game, encoded compactly enough for a cookie.

A *history* is a string with one letter per round, oldest first. The letters enumerate
the pairs of throws in a rule set's circle: "a" is rock against rock, "b" is rock
against Spock, and so on.
"""

from collections.abc import Mapping
from functools import cache
from itertools import product
from types import MappingProxyType

from .rules import Round, RuleSet

MAX_HISTORY_LENGTH = 300


def encode_round(played_round: Round) -> str:
    """Return the letter that encodes `played_round`."""
    rules = played_round.rules
    player_number = rules.get_number(played_round.player)
    computer_number = rules.get_number(played_round.computer)
    return chr(ord("a") + player_number * rules.modulus + computer_number)


@cache
def build_decoding_table(rules: RuleSet) -> Mapping[str, Round]:
    """Map each letter that is valid under `rules` to its Round."""
    rounds = [rules.resolve(*pair) for pair in product(rules.throws, repeat=2)]
    return MappingProxyType({encode_round(round_): round_ for round_ in rounds})


def append_round(history: str, played_round: Round) -> str:
    """Return the last MAX_HISTORY_LENGTH rounds of `history` plus `played_round`."""
    return (history + encode_round(played_round))[-MAX_HISTORY_LENGTH:]


def decode_history(history: str, rules: RuleSet) -> list[Round]:
    """Return the rounds that `history` encodes, oldest first."""
    decoding_table = build_decoding_table(rules)
    return [decoding_table[letter] for letter in history]
