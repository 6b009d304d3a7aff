"""A beam search for the best fixed opening against Learner, and its simulation.

Each opening in the beam has the *states* that it may have led to: a learner and a
score, with a probability. The heuristic is the opening's probability of winning the
match, if all later rounds were fair coin tosses.
"""

from collections import Counter
from functools import cache
from itertools import cycle
from random import Random

from rpsls_web import Learner
from support.strategies import get_payoff


@cache
def compute_match_win_probability(wins_needed, losses_left):
    """Return the probability of winning a match whose other rounds are coin tosses."""
    if wins_needed == 0 or losses_left == 0:
        return float(wins_needed == 0)
    return (
        compute_match_win_probability(wins_needed - 1, losses_left)
        + compute_match_win_probability(wins_needed, losses_left - 1)
    ) / 2


def expand_states(states, throw):
    """Yield each possible result of the next round, with its probability."""
    for (learner, wins_needed, losses_left), probability in states:
        for computer, throw_probability in zip(
            learner.ordered_throws, learner.mixed_strategy, strict=True
        ):
            payoff = get_payoff(computer, throw)
            score = wins_needed - (payoff < 0), losses_left - (payoff > 0)
            yield (learner, computer, score), probability * throw_probability


def advance_states(win_probability, states, throw, sample_size, rng):
    """Return the updated `win_probability`, and a sample of the unfinished states."""
    branches = list(expand_states(states, throw))
    win_probability += sum(
        probability for (_, _, score), probability in branches if score[0] == 0
    )
    branches = [
        (branch, probability)
        for branch, probability in branches
        if 0 not in branch[2] and probability
    ]
    if len(branches) > sample_size:
        probabilities = [probability for _, probability in branches]
        sample_counts = Counter(
            rng.choices(range(len(branches)), probabilities, k=sample_size)
        )
        branches = [
            (branches[index][0], sum(probabilities) * count / sample_size)
            for index, count in sample_counts.items()
        ]
    return win_probability, [
        ((learner.observe(throw, computer), *score), probability)
        for (learner, computer, score), probability in branches
    ]


def search_openings(rules, first_to, beam_width, sample_size):
    """Return the openings in the final beam, highest heuristic first."""
    rng = Random(1)
    beam = [((), 0.0, [((Learner(rules, cautious=True), first_to, first_to), 1.0)])]
    for _ in range(4 * first_to + 1):
        candidates = []
        for opening, win_probability, states in beam:
            # By symmetry of the circle, one first throw is enough.
            for throw in rules.throws if opening else rules.throws[:1]:
                branches = expand_states(states, throw)
                heuristic = win_probability + sum(
                    probability * compute_match_win_probability(*branch[2])
                    for branch, probability in branches
                )
                candidates.append(
                    (heuristic, (*opening, throw), win_probability, states)
                )
        candidates.sort(key=lambda candidate: -candidate[0])
        beam = [
            (
                opening,
                *advance_states(win_probability, states, opening[-1], sample_size, rng),
            )
            for _, opening, win_probability, states in candidates[:beam_width]
        ]
    return [opening for opening, _, _ in beam]


def simulate_matches(opening, rules, first_to, match_count, rng):
    """Return whether `opening`, repeated as needed, wins each match of one game."""
    learner, results = Learner(rules, cautious=True), []
    for _ in range(match_count):
        score, throws = Counter(), cycle(opening)
        while first_to not in (score[1], score[-1]):
            throw, computer = next(throws), learner.choose(rng)
            score[get_payoff(computer, throw)] += 1
            learner = learner.observe(throw, computer)
        results.append(score[-1] == first_to)
    return results
