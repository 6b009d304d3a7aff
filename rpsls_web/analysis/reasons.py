"""Explain Learner's guess with a count that the player can verify.

The forecast combines many features, so no single count is the whole cause. Of the
counts that support the guessed throw, the one with the lowest p-value is reported.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..history import MAX_HISTORY_LENGTH
from ..learner import (
    CONTEXTS,
    FREQUENCY_WINDOW,
    MAX_CONTEXT_MATCHES,
    find_context_matches,
)
from ..rules import Round, RuleSet, Throw
from ..text import join_with_or
from .habits import (
    AVOIDING_REPEATS,
    REACTIONS,
    Transition,
    count_transitions,
)
from .stats import BinomialSample

REACTION_WINDOW = 20  # Reactions are counted over this many rounds.
MAX_REACTION_P_VALUE = 0.15  # A reaction is a reason only below this p-value.
# The lengths of Learner's n-grams of the player's throws.
CONTEXT_LENGTHS = tuple(
    context.length
    for context in CONTEXTS
    if context.signal == "player" and context.length
)


class Reason(NamedTuple):
    """A sample, and the message that reports it to the player."""

    sample: BinomialSample
    message: str


def explain_guess(guess: Throw, rounds: list[Round], rules: RuleSet) -> str | None:
    """Return the best reason for `guess` in the preceding `rounds`, or None."""
    if not rounds:
        return None
    throws = [round_.player for round_ in rounds]
    reasons = [
        *find_frequency_reasons(guess, throws, rules),
        *find_context_reasons(guess, throws, rules),
        *find_reaction_reasons(guess, rounds, rules),
    ]
    if not reasons:
        return find_least_recent_reason(guess, throws, rules)
    return min(reasons, key=lambda reason: reason.sample.p_value).message


def find_frequency_reasons(
    guess: Throw, throws: list[Throw], rules: RuleSet
) -> Iterator[Reason]:
    """Yield a reason for each window, short or long, whose mode is `guess`."""
    for window in throws[-MAX_CONTEXT_MATCHES:], throws[-FREQUENCY_WINDOW:]:
        if sample := count_if_mode(guess, window, rules):
            yield Reason(
                sample,
                f"Of your last {sample.trials} throws before this one, "
                f"{sample.hits} were {guess}.",
            )


def find_context_reasons(
    guess: Throw, throws: list[Throw], rules: RuleSet
) -> Iterator[Reason]:
    """Yield a reason for each current n-gram that `guess` has followed most often."""
    signal = bytes(throws)
    for length in CONTEXT_LENGTHS:
        successors = [throws[index] for index in find_context_matches(signal, length)]
        if sample := count_if_mode(guess, successors, rules):
            context_text = "–".join(map(str, throws[-length:]))
            yield Reason(
                sample,
                f"Lately, after {context_text} you had thrown {guess} "
                f"{sample.hits} of {sample.trials} times.",
            )


def find_reaction_reasons(
    guess: Throw, rounds: list[Round], rules: RuleSet
) -> Iterator[Reason]:
    """Yield a reason for the strongest recent reaction that `guess` would continue."""
    next_transition = Transition.from_round(rounds[-1], guess)
    recent_transitions = count_transitions(rounds[-REACTION_WINDOW - 1 :], rules)
    samples = {
        reaction: reaction.count_hits(recent_transitions, rules)
        for reaction in REACTIONS
        # Avoiding a repeat allows every other throw, so it predicts none of them.
        if reaction.matches_transition(next_transition)
        and reaction is not AVOIDING_REPEATS
    }
    min_p_value = min((sample.p_value for sample in samples.values()), default=1)
    if min_p_value >= MAX_REACTION_P_VALUE:
        return
    candidates = [
        reaction
        for reaction, sample in samples.items()
        if sample.p_value == min_p_value
    ]
    if len(candidates) > 1:  # Break the tie by the hits in the whole history window.
        transitions = count_transitions(rounds, rules)
        candidates.sort(
            key=lambda reaction: -reaction.count_hits(transitions, rules).hits
        )
    reaction, sample = candidates[0], samples[candidates[0]]
    count_text = f"{sample.hits} of {sample.trials} recent"
    condition = (
        f"After {count_text} {reaction.after.plural}"
        if reaction.after
        else f"In {count_text} rounds"
    )
    participle = reaction.action.replace("threw", "thrown")
    yield Reason(sample, f"{condition}, you had {participle}.")


def find_least_recent_reason(
    guess: Throw, throws: list[Throw], rules: RuleSet
) -> str | None:
    """Return the fallback reason: `guess` is one of at most two least recent throws."""
    least_recent = find_least_recent_throws(throws, rules)
    if guess not in least_recent or len(least_recent) > 2:
        return None
    if guess in throws:
        return f"You had gone longest without {guess}."
    if len(throws) + 1 < MAX_HISTORY_LENGTH:
        return f"You had not yet thrown {join_with_or(least_recent)}."
    return f"You had not thrown {join_with_or(least_recent)} for a long time."


def find_least_recent_throws(throws: list[Throw], rules: RuleSet) -> list[Throw]:
    """Return the unused throws, or else the least recently used one."""
    newest_first = list(dict.fromkeys(reversed(throws)))
    unused_throws = [throw for throw in rules.throws if throw not in newest_first]
    return unused_throws or newest_first[-1:]


def count_if_mode(
    guess: Throw, throws: list[Throw], rules: RuleSet
) -> BinomialSample | None:
    """Count `guess` in `throws`, if it is the unique mode and occurs at least twice."""
    counts = {throw: throws.count(throw) for throw in rules.throws}
    hits = counts.pop(guess)
    if hits <= max(1, *counts.values()):
        return None
    return BinomialSample(hits, len(throws), 1 / len(rules.throws))
