"""Player strategies, and simulated games against either opponent.

A strategy takes the allowed throws, the last round and an RNG, and returns a throw.
"""

from random import Random
from types import MappingProxyType

from rpsls_web import RPSLS, Learner
from rpsls_web.analysis.prediction import Prediction
from rpsls_web.history import build_decoding_table


def get_payoff(computer, player):
    """Return the computer's payoff. The five-throw rules also decide classic rounds."""
    return -RPSLS.decide_winner(player, computer).points


def compute_expected_payoff(learner, player):
    """Return the expected payoff of the learner's mixed strategy against `player`."""
    mixed_strategy = zip(learner.ordered_throws, learner.mixed_strategy, strict=True)
    return sum(
        probability * get_payoff(computer, player)
        for computer, probability in mixed_strategy
    )


def list_winning_throws(throw, throws):
    return [other for other in throws if get_payoff(other, throw) > 0]


def list_losing_throws(throw, throws):
    return [other for other in throws if get_payoff(other, throw) < 0]


def repeat_own_throw(throws, last_round, rng):
    return last_round.player


def cycle_throws(throws, last_round, rng):
    return throws[(throws.index(last_round.player) + 1) % len(throws)]


def copy_computer_throw(throws, last_round, rng):
    return last_round.computer


def beat_computer_throw(throws, last_round, rng):
    return list_winning_throws(last_round.computer, throws)[0]


def play_win_stay_lose_shift(throws, last_round, rng):
    return (
        last_round.player
        if last_round.outcome == "win"
        else cycle_throws(throws, last_round, rng)
    )


def choose_random_throw(throws, last_round, rng):
    return rng.choice(throws)


STRATEGIES = MappingProxyType(
    {
        "constant": repeat_own_throw,
        "cycle": cycle_throws,
        "copy the computer": copy_computer_throw,
        "beat its last throw": beat_computer_throw,
        "win stay lose shift": play_win_stay_lose_shift,
    }
)


def simulate_game(strategy, rules, round_count, opponent, rng, first_throw=None):
    """Return the rounds of a game. `first_throw` defaults to a random throw."""
    rounds_by_pair = {
        (round_.player, round_.computer): round_
        for round_ in build_decoding_table(rules).values()
    }
    learner, game = Learner(rules), []
    player = rng.choice(rules.throws) if first_throw is None else first_throw
    for _ in range(round_count):
        if game:
            player = strategy(rules.throws, game[-1], rng)
        if opponent == "learner":
            computer = learner.choose(rng)
            learner = learner.observe(player, computer)
        else:
            computer = rules.choose_random_throw(rng)
        game.append(rounds_by_pair[player, computer])
    return game


def simulate_learner_payoffs(strategy, rules, round_count, seed):
    """Return the learner's payoff in each round."""
    game = simulate_game(strategy, rules, round_count, "learner", Random(seed))
    return [get_payoff(round_.computer, round_.player) for round_ in game]


def replay_predictions(game):
    """Yield Learner's prediction for each round in which it had a guess."""
    learner = Learner(game[0].rules)
    for round_number, round_ in enumerate(game, 1):
        prediction = Prediction(learner.forecast, game[:round_number])
        if prediction.guess is not None:
            yield prediction
        learner = learner.observe(round_.player, round_.computer)


def list_confident_reasons(game):
    """Return the reason, or None, for each prediction of at least 60%."""
    return [
        prediction.reason
        for prediction in replay_predictions(game)
        if max(prediction.forecast) >= 0.6
    ]


def simulate_best_response(rules, round_count, seed, cautious=False):
    """Return the learner's expected payoff per round, against its best response."""
    rng, learner, payoffs = Random(seed), Learner(rules, cautious=cautious), []
    for _ in range(round_count):
        expected_payoffs = {
            throw: compute_expected_payoff(learner, throw) for throw in rules.throws
        }
        player = min(expected_payoffs, key=expected_payoffs.get)
        payoffs.append(expected_payoffs[player])
        learner = learner.observe(player, learner.choose(rng))
    return payoffs


def simulate_biased_player(rules, bias, round_count, seed):
    """Return the learner's expected payoff per round, against a biased player."""
    rng, learner, payoffs = Random(seed), Learner(rules), []
    favored_throw = rng.choice(rules.throws)
    other_probability = (1 - bias) / (len(rules.throws) - 1)
    probabilities = {
        throw: bias if throw is favored_throw else other_probability
        for throw in rules.throws
    }
    for _ in range(round_count):
        payoffs.append(
            sum(
                probability * compute_expected_payoff(learner, throw)
                for throw, probability in probabilities.items()
            )
        )
        (player,) = rng.choices(rules.throws, probabilities.values())
        learner = learner.observe(player, learner.choose(rng))
    return payoffs
