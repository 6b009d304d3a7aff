"""Simulated players with habits, and the detection rates for them."""

from itertools import cycle, islice, product
from random import Random
from statistics import mean

from rpsls_web.analysis.habits import describe_strongest_habit
from rpsls_web.analysis.sequences import list_rotations
from rpsls_web.history import build_decoding_table
from rpsls_web.rules import PAPER, ROCK, SCISSORS
from support.strategies import (
    STRATEGIES,
    list_losing_throws,
    list_winning_throws,
    simulate_game,
)


def restrict_to_outcome(outcome, get_candidates):
    return lambda last_round, throws: (
        get_candidates(last_round, throws) if last_round.outcome == outcome else []
    )


def list_own_throw(last_round, throws):
    return [last_round.player]


def list_computer_throw(last_round, throws):
    return [last_round.computer]


def list_beating_own_throw(last_round, throws):
    return list_winning_throws(last_round.player, throws)


def list_beating_computer_throw(last_round, throws):
    return list_winning_throws(last_round.computer, throws)


def list_losing_to_computer_throw(last_round, throws):
    return list_losing_throws(last_round.computer, throws)


# Each habit's description, and a function that lists its possible next throws.
HABITS = (
    ("You favoured paper", lambda last_round, throws: [PAPER]),
    (
        "After rock you threw scissors",
        lambda last_round, _: [SCISSORS] * (last_round.player is ROCK),
    ),
    ("You repeated your last throw", list_own_throw),
    (
        "You avoided repeating a throw",
        lambda last_round, throws: [
            throw for throw in throws if throw != last_round.player
        ],
    ),
    ("You switched to what beats your last throw", list_beating_own_throw),
    (
        "You switched to what loses to your last throw",
        lambda last_round, throws: list_losing_throws(last_round.player, throws),
    ),
    ("You copied the computer's last throw", list_computer_throw),
    ("You threw what beats the computer's last throw", list_beating_computer_throw),
    (
        "You threw what loses to the computer's last throw",
        list_losing_to_computer_throw,
    ),
    ("After a win you repeated your throw", restrict_to_outcome("win", list_own_throw)),
    (
        "After a win you switched to what beats your throw",
        restrict_to_outcome("win", list_beating_own_throw),
    ),
    (
        "After a win you copied the computer's throw",
        restrict_to_outcome("win", list_computer_throw),
    ),
    (
        "After a loss you repeated your throw",
        restrict_to_outcome("loss", list_own_throw),
    ),
    (
        "After a loss you switched to what would have won",
        restrict_to_outcome("loss", list_beating_computer_throw),
    ),
    (
        "After a loss you copied the computer's throw",
        restrict_to_outcome("loss", list_computer_throw),
    ),
    ("After a tie you repeated your throw", restrict_to_outcome("tie", list_own_throw)),
    (
        "After a tie you switched to what would have won",
        restrict_to_outcome("tie", list_beating_computer_throw),
    ),
    (
        "After a tie you switched to what would have lost",
        restrict_to_outcome("tie", list_losing_to_computer_throw),
    ),
)

LEAST_RECENT_MESSAGE = "You threw what you had gone longest without"
EXACT_STRATEGY_CASES = (
    (STRATEGIES["copy the computer"], "You copied the computer's last throw"),
    (
        STRATEGIES["beat its last throw"],
        "You threw what beats the computer's last throw",
    ),
)


def simulate_habit_reports(
    strategy, rules, round_count, player_count, opponent="random"
):
    """Return the name of the habit reported to each player of `strategy`."""
    rng = Random(1)
    games = (
        simulate_game(strategy, rules, round_count, opponent, rng)
        for _ in range(player_count)
    )
    return [get_habit_name(game, rules) for game in games]


def get_habit_name(game, rules):
    return (describe_strongest_habit(game, rules) or "").split(":")[0]


def simulate_exact_detection(strategy, name, rules, player_count, opponent):
    """Return whether `name` is reported to each player after 40 exact rounds."""
    rng = Random(1)
    games = (
        simulate_game(strategy, rules, 40, opponent, rng) for _ in range(player_count)
    )
    return [name in describe_strongest_habit(game, rules) for game in games]


def make_noisy_strategy(get_candidates):
    """Return a strategy that follows a habit 80% of the time, and is else random."""

    def choose_throw(throws, last_round, rng):
        return rng.choice(
            (rng.random() < 0.8 and get_candidates(last_round, throws)) or throws
        )

    return choose_throw


def make_biased_strategy(bias):
    """Return a strategy that throws paper with probability `bias`, others uniformly."""

    def choose_throw(throws, last_round, rng):
        other_throws = [throw for throw in throws if throw is not PAPER]
        return PAPER if rng.random() < bias else rng.choice(other_throws)

    return choose_throw


def simulate_bias_detection(rules, bias, player_count):
    """Return whether paper is reported to each biased player at round 30."""
    rng, strategy = Random(1), make_biased_strategy(bias)
    games = (
        simulate_game(
            strategy,
            rules,
            30,
            "random",
            rng,
            first_throw=strategy(rules.throws, None, rng),
        )
        for _ in range(player_count)
    )
    return [get_habit_name(game, rules) == "You favoured paper" for game in games]


def simulate_least_recent_detection(rules, player_count, opponent):
    """Return whether the least-recently-used habit is detected for each player."""
    rng = Random(1)

    def detect_habit():
        queue = list(rules.throws)  # The least recently used throw is first.

        def get_candidates(last_round, throws):
            return queue[:1]

        def choose_throw(throws, last_round, rng):
            queue.append(queue.pop(queue.index(last_round.player)))
            return make_noisy_strategy(get_candidates)(throws, last_round, rng)

        return get_habit_name(
            simulate_game(choose_throw, rules, 100, opponent, rng), rules
        )

    return [detect_habit() == LEAST_RECENT_MESSAGE for _ in range(player_count)]


def measure_run_detection(rules, player_count, opponent, is_at_end):
    """Return the fractions of reports that name a run's throw, and an outcome.

    Each player throws at random for 30 rounds, except for one run of 14 to 28.
    """
    rng, detected_count, misattributed_count = Random(1), 0, 0
    for _ in range(player_count):
        throws, length = rng.choices(rules.throws, k=30), rng.randint(14, 28)
        start = 30 - length if is_at_end else rng.randint(0, 30 - length)
        run_throw = throws[start]
        throws[start : start + length] = [run_throw] * length
        habit = (
            describe_strongest_habit(play_throws(throws, rules, opponent, rng), rules)
            or ""
        )
        detected_count += is_throw_reported(run_throw, habit)
        misattributed_count += "After a " in habit
    return detected_count / player_count, misattributed_count / player_count


def is_throw_reported(throw, message):
    return message.startswith((f"You threw {throw} ", f"You favoured {throw}:"))


def measure_missed_runs(opening, rules, player_count):
    """Return the fraction of reports that do not name a final run of scissors.

    Each player makes the throws of `opening`, and then scissors until round 40.
    """
    rng, throws = Random(1), [*opening, *[SCISSORS] * (40 - len(opening))]
    games = (play_throws(throws, rules, "learner", rng) for _ in range(player_count))
    messages = (describe_strongest_habit(game, rules) for game in games)
    return mean(not is_throw_reported(SCISSORS, message) for message in messages)


def measure_false_sequences(rules, player_count):
    """Return the fraction of near-constant players whose report is a sequence.

    Each throws rock in 34 to 37 of 40 rounds against Learner, and otherwise paper.
    """
    rng, names = Random(1), []
    for _ in range(player_count):
        rock_count = rng.randint(34, 37)
        throws = rng.sample([ROCK, PAPER], 40, counts=[rock_count, 40 - rock_count])
        names.append(get_habit_name(play_throws(throws, rules, "learner", rng), rules))
    return mean(name.startswith("You repeated the sequence") for name in names)


def simulate_false_positives(rules, player_count):
    """Return whether each random player gets a report at any of rounds 10, 20 … 300."""
    rng, possible_rounds = Random(1), list(build_decoding_table(rules).values())
    games = (rng.choices(possible_rounds, k=300) for _ in range(player_count))
    return [
        any(
            describe_strongest_habit(game[:round_count], rules)
            for round_count in range(10, 301, 10)
        )
        for game in games
    ]


def list_primitive_sequences(rules):
    """Return all sequences of two to six throws that do not repeat a shorter one."""
    sequences = (
        sequence
        for length in range(2, 7)
        for sequence in product(rules.throws, repeat=length)
    )
    return [
        sequence
        for sequence in sequences
        if len(set(list_rotations(sequence))) == len(sequence)
    ]


def generate_sequence_with_slips(sequence, slip_count, rules, rng):
    """Return 40 throws of `sequence`. A slip is a wrong, extra or missing throw."""
    throws = list(islice(cycle(sequence), 40 + slip_count))
    for index in rng.sample(range(38), slip_count):
        wrong_throw = rng.choice(
            [throw for throw in rules.throws if throw != throws[index]]
        )
        throws[index : index + 1] = rng.choice(
            [[wrong_throw], [wrong_throw, throws[index]], []]
        )
    return throws[:40]


def play_throws(throws, rules, opponent, rng):
    """Return the rounds of a game in which the player makes exactly `throws`."""
    remaining_throws = iter(throws[1:])
    return simulate_game(
        lambda *_: next(remaining_throws), rules, len(throws), opponent, rng, throws[0]
    )


def is_sequence_detected(sequence, throws, rules, opponent, rng):
    """Return whether any rotation of `sequence` is reported after `throws`."""
    game = play_throws(throws, rules, opponent, rng)
    return get_habit_name(game, rules) in [
        f"You repeated the sequence {', '.join(map(str, rotation))}"
        for rotation in list_rotations(sequence)
    ]
