"""Benchmark Learner and habit detection: python -m benchmarks.bench_learner FILE

FILE holds the recorded human games. README.md gives the method and the current results.
"""

import argparse
import ctypes
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from random import Random
from statistics import mean, stdev

import pyspiel
from support.habit_players import (
    EXACT_STRATEGY_CASES,
    HABITS,
    generate_sequence_with_slips,
    get_habit_name,
    is_sequence_detected,
    list_primitive_sequences,
    make_noisy_strategy,
    measure_false_sequences,
    measure_missed_runs,
    measure_run_detection,
    simulate_bias_detection,
    simulate_exact_detection,
    simulate_false_positives,
    simulate_habit_reports,
    simulate_least_recent_detection,
)
from support.opening_search import search_openings, simulate_matches
from support.strategies import (
    STRATEGIES,
    choose_random_throw,
    compute_expected_payoff,
    get_payoff,
    list_confident_reasons,
    replay_predictions,
    simulate_best_response,
    simulate_biased_player,
    simulate_game,
    simulate_learner_payoffs,
)

from rpsls_web.learner import Learner
from rpsls_web.rules import CLASSIC, RPSLS

from .human_games import read_games, replay_game

BOT_ROUND_COUNT, BOT_PASS_COUNT = 1000, 5


def format_mean_and_error(values, digits=3):
    error = stdev(values) / len(values) ** 0.5
    return f"{mean(values):.{digits}f} ± {error:.{digits}f}"


def format_game_means(games, start=0, stop=None):
    """Format the mean and standard error of each game's mean over a slice of rounds."""
    return format_mean_and_error([mean(game[start:stop]) for game in games])


def measure_human_games(path):
    rng = Random(1)
    sampled, expected = [], []
    for game in read_games(path)[1::2]:
        rounds = list(replay_game(game))
        sampled.append(
            [get_payoff(learner.choose(rng), player) for learner, player in rounds]
        )
        expected.append(
            [compute_expected_payoff(learner, player) for learner, player in rounds]
        )
    for label, games in [("sampled", sampled), ("expected", expected)]:
        print(
            f"people, odd rows, {label}: {format_game_means(games)};",
            f"first 30 rounds {format_game_means(games, stop=30)}",
        )


def load_recorded_rounds(path):
    return [[CLASSIC.resolve(*pair) for pair in game] for game in read_games(path)]


def measure_human_habits(path):
    games = load_recorded_rounds(path)
    for round_count in (30, 100):
        detected = [bool(get_habit_name(game[:round_count], CLASSIC)) for game in games]
        print(
            f"{len(games)} people with a reported habit at round {round_count}:",
            f"{mean(detected):.1%}",
        )


def measure_reasons(path):
    rng = Random(1)
    recorded = load_recorded_rounds(path)[1::2]
    for round_count in (10, 30, 300):
        is_missing = [
            not prediction.reason
            for game in recorded
            for prediction in replay_predictions(game[:round_count])
        ]
        print(
            f"no reason, people, {round_count=}:",
            f"{mean(is_missing):.1%} of {len(is_missing)}",
        )
    groups = {"people, odd rows": recorded}
    for rules, (name, strategy) in product((CLASSIC, RPSLS), STRATEGIES.items()):
        groups[f"{name}, {rules.name}"] = [
            simulate_game(strategy, rules, 100, "learner", rng) for _ in range(20)
        ]
    for name, games in groups.items():
        has_reason = [
            bool(reason) for game in games for reason in list_confident_reasons(game)
        ]
        print(
            f"a reason at 60% or more, {name}:",
            f"{mean(has_reason):.1%} of {len(has_reason)}",
        )


def play_against_bot(name, seed):
    ctypes.CDLL(None).srandom(seed)  # The bots use the C library's RNG.
    game_spec = (
        f"repeated_game(stage_game=matrix_rps(),num_repetitions={BOT_ROUND_COUNT})"
    )
    state = pyspiel.load_game(game_spec).new_initial_state()
    bot = pyspiel.make_roshambo_bot(0, name, BOT_ROUND_COUNT)
    learner, rng, net_wins = Learner(CLASSIC), Random(f"{name} {seed}"), 0
    for _ in range(BOT_ROUND_COUNT):
        player, computer = CLASSIC.throws[bot.step(state)], learner.choose(rng)
        state.apply_actions(
            [CLASSIC.throws.index(throw) for throw in (player, computer)]
        )
        learner = learner.observe(player, computer)
        net_wins += get_payoff(computer, player)
    return net_wins


def measure_bots():
    names, passes = sorted(pyspiel.roshambo_bot_names()), []
    for seed in range(1, BOT_PASS_COUNT + 1):
        # One process per match, so that no bot keeps state from the previous one.
        with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
            passes.append(list(pool.map(play_against_bot, names, [seed] * len(names))))
    print(
        f"{len(names)} bots: net wins",
        format_mean_and_error(list(map(mean, passes)), digits=0),
    )
    by_bot = sorted(zip(map(mean, zip(*passes, strict=True)), names, strict=True))
    print("hardest bots:", ", ".join(f"{name} {net:+.0f}" for net, name in by_bot[:3]))


def measure_best_response():
    for rules, cautious in product((CLASSIC, RPSLS), (False, True)):
        games = [
            simulate_best_response(rules, 1000, seed, cautious) for seed in range(10)
        ]
        for round_count in (15, 30, 100, 300, 1000):
            score = mean(mean(payoffs[:round_count]) for payoffs in games)
            print(
                f"best-response player, {rules.name}, {cautious=}, {round_count=}:",
                f"{score:.3f}",
            )


def measure_fixed_openings():
    for rules, first_to in product((CLASSIC, RPSLS), (3, 5)):
        rng = Random(2)

        def simulate_win_rates(
            opening, match_count, game_count, rules=rules, first_to=first_to, rng=rng
        ):
            results = (
                simulate_matches(opening, rules, first_to, match_count, rng)
                for _ in range(game_count)
            )
            return [mean(won) for won in results]

        beam = search_openings(rules, first_to, beam_width=40, sample_size=200)
        finalists = beam[::8]
        best = max(
            finalists, key=lambda opening: mean(simulate_win_rates(opening, 1, 400))
        )
        keys = "".join(rules.keys[rules.throws.index(throw)] for throw in best)
        print(
            f"fixed opening {keys}, {rules.name}, first to {first_to}:",
            f"wins {format_mean_and_error(simulate_win_rates(best, 1, 3000))};",
            "of ten matches",
            format_mean_and_error(simulate_win_rates(best, 10, 100)),
        )


def measure_biased_players():
    for rules, bias in [(RPSLS, 0.5), (CLASSIC, 0.6)]:
        games = [simulate_biased_player(rules, bias, 100, seed) for seed in range(1000)]
        print(
            f"one throw made {bias:.0%} of the time, {rules.name}:",
            f"rounds 1 to 30 {format_game_means(games, stop=30)};",
            f"31 to 100 {format_game_means(games, start=30)}",
        )


def measure_deterministic_strategies():
    for name, strategy in STRATEGIES.items():
        games = [
            simulate_learner_payoffs(strategy, RPSLS, 100, seed) for seed in range(100)
        ]
        print(f"{name}, five throws: {mean(mean(game[20:]) for game in games):.3f}")


def measure_habits():
    for rules, bias in [(CLASSIC, 0.6), (RPSLS, 0.5)]:
        detected = mean(simulate_bias_detection(rules, bias, 2000))
        print(
            f"a bias of {bias:.0%} detected at round 30, {rules.name}:",
            f"{detected:.1%}",
        )
        for round_count in (30, 100, 300):
            reports = simulate_habit_reports(
                choose_random_throw, rules, round_count, 5000
            )
            rate = mean(map(bool, reports))
            print(f"false positives, {rules.name}, {round_count}: {rate:.1%}")
        print(
            f"any false positive by round 300, {rules.name}:",
            f"{mean(simulate_false_positives(rules, 2000)):.1%}",
        )
        for opponent, player_count in [("random", 1000), ("learner", 100)]:
            results = []
            for name, get_candidates in HABITS:
                strategy = make_noisy_strategy(get_candidates)
                reports = simulate_habit_reports(
                    strategy, rules, 100, player_count, opponent
                )
                results.append((reports.count(name), name))
            correct_count, name = min(results)
            print(
                f"hardest habit, {rules.name}, {opponent}:",
                f"{correct_count / player_count:.1%} ({name})",
            )
            detected = mean(
                simulate_least_recent_detection(rules, player_count, opponent)
            )
            print(f"least recent detected, {rules.name}, {opponent}: {detected:.1%}")
        for strategy, name in EXACT_STRATEGY_CASES:
            detected = mean(
                simulate_exact_detection(strategy, name, rules, 500, "learner")
            )
            print(f"{name}, {rules.name}: {detected:.1%}")


def measure_sequences():
    for rules, slip_count in product((CLASSIC, RPSLS), (0, 1, 2)):
        rng = Random(1)
        detected = [
            is_sequence_detected(
                sequence,
                generate_sequence_with_slips(sequence, slip_count, rules, rng),
                rules,
                opponent,
                rng,
            )
            for sequence in rng.choices(list_primitive_sequences(rules), k=500)
            for opponent in ("random", "learner")
        ]
        print(
            f"sequences detected, {rules.name}, {slip_count} slips:",
            f"{mean(detected):.1%}",
        )


def measure_runs():
    games = product((CLASSIC, RPSLS), ("random", "learner"), (False, True))
    for rules, opponent, is_at_end in games:
        detected, misattributed = measure_run_detection(
            rules, 2000, opponent, is_at_end
        )
        print(
            f"one long run, {rules.name}, {opponent}, {is_at_end=}:",
            f"throw detected {detected:.1%};",
            f"attributed to an outcome {misattributed:.1%}",
        )


def measure_near_constant():
    for rules in CLASSIC, RPSLS:
        openings = product(rules.throws, repeat=3)
        worst_rate = max(
            measure_missed_runs(opening, rules, 200) for opening in openings
        )
        print(f"run not reported, worst opening, {rules.name}: {worst_rate:.1%}")
        rate = measure_false_sequences(rules, 4000)
        print(f"34 to 37 rocks reported as a sequence, {rules.name}: {rate:.1%}")


if __name__ == "__main__":
    benchmarks = {
        benchmark.__name__.removeprefix("measure_"): benchmark
        for benchmark in (
            measure_biased_players,
            measure_deterministic_strategies,
            measure_best_response,
            measure_fixed_openings,
            measure_bots,
            measure_habits,
            measure_sequences,
            measure_runs,
            measure_near_constant,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games")
    parser.add_argument("--only", nargs="*", choices=benchmarks, default=benchmarks)
    args = parser.parse_args()
    measure_human_games(args.games)
    measure_reasons(args.games)
    measure_human_habits(args.games)
    for name in args.only:
        benchmarks[name]()
