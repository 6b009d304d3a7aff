"""Fit the learner's initial weights: python -m benchmarks.fit_learner FILE

This fits the learner's softmax regression to many people at once, by maximum likelihood
with an L2 penalty and Newton's method. It trains on the even rows, leaves the odd rows
for the benchmark, and prints the weights for rpsls_web/learner.py. The last feature,
the frequency feature, is excluded: its weight is not fitted.
"""

import argparse

import numpy as np

from rpsls_web.learner import CONTEXTS

from .human_games import read_games, replay_game

L2_PENALTY = 20
# The initial weights matter most early in a game.
EARLY_ROUND_COUNT, EARLY_SAMPLE_WEIGHT = 30, 4
NEWTON_STEPS = 8


def fit_weights(games):
    rounds = [
        (
            learner.features[:-1],
            learner.ordered_throws.index(player),
            len(learner.history),
        )
        for game in games
        for learner, player in replay_game(game)
    ]
    # The axes of `features` are round, feature and throw.
    features, labels, round_indexes = map(np.array, zip(*rounds, strict=True))
    sample_weights = np.where(
        round_indexes  # The initial weights matter most early in a game.
        < EARLY_ROUND_COUNT,
        EARLY_SAMPLE_WEIGHT,
        1,
    )
    weights = np.zeros(features.shape[1])
    for _ in range(NEWTON_STEPS):
        forecast = np.exp(np.einsum("rft,f->rt", features, weights))
        forecast /= forecast.sum(axis=1, keepdims=True)
        centered = features - np.einsum("rft,rt->rf", features, forecast)[:, :, None]
        gradient = (
            sample_weights @ centered[np.arange(len(labels)), :, labels]
            - L2_PENALTY * weights
        )
        hessian = np.einsum(
            "rft,rgt,rt->fg", centered, centered, forecast * sample_weights[:, None]
        )
        weights += np.linalg.solve(
            hessian + L2_PENALTY * np.eye(len(weights)), gradient
        )
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games")
    *fitted, least_recent_weight = fit_weights(
        read_games(parser.parse_args().games)[0::2]
    )
    for context, repeat_weight, counter_weight in zip(
        CONTEXTS, fitted[0::2], fitted[1::2], strict=True
    ):
        weights = f"{repeat_weight:.2f}, {counter_weight:.2f}"
        print(f'    ContextSpec("{context.signal}", {context.length}, {weights}),')
    print(f"LEAST_RECENT_WEIGHT = {least_recent_weight:.2f}")
