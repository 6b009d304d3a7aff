"""Habit detection: true positive rates, reported counts and false positive rates."""

from random import Random

import pytest
from support.habit_players import (
    EXACT_STRATEGY_CASES,
    HABITS,
    generate_sequence_with_slips,
    is_sequence_detected,
    list_primitive_sequences,
    make_noisy_strategy,
    measure_false_sequences,
    measure_missed_runs,
    measure_run_detection,
    play_throws,
    simulate_bias_detection,
    simulate_exact_detection,
    simulate_habit_reports,
    simulate_least_recent_detection,
)
from support.player import words
from support.rule_tables import parse_throw_keys
from support.strategies import choose_random_throw

from rpsls_web.analysis.habits import REACTIONS, describe_strongest_habit
from rpsls_web.analysis.sequences import count_slips, find_repetitions
from rpsls_web.history import encode_round
from rpsls_web.rules import CLASSIC, PAPER, ROCK, RPSLS, SCISSORS

COPIED = "You copied the computer's last throw"
for_each_rule_set = pytest.mark.parametrize(
    "rules", [RPSLS, CLASSIC], ids=lambda rules: rules.name
)


@for_each_rule_set
@pytest.mark.parametrize("round_count", [30, 300])
def test_false_positive_rate_is_at_most_six_percent(rules, round_count):
    assert (
        sum(
            map(
                bool,
                simulate_habit_reports(
                    choose_random_throw, rules, round_count, player_count=200
                ),
            )
        )
        <= 12
    )


@pytest.mark.parametrize(
    ("rules", "bias", "min_rate"), [(RPSLS, 0.5, 0.75), (CLASSIC, 0.6, 0.68)]
)
def test_biased_throw_is_usually_detected_by_round_30(rules, bias, min_rate):
    assert sum(simulate_bias_detection(rules, bias, player_count=400)) >= min_rate * 400


@for_each_rule_set
def test_least_recent_habit_is_detected(rules):
    assert sum(simulate_least_recent_detection(rules, 40, "random")) >= 0.85 * 40


def test_least_recent_trials_require_unique_candidate():
    throws = parse_throw_keys("krlpsskrplrkspllrskprlkspprlsk".upper())
    assert describe_strongest_habit(
        [RPSLS.resolve(throw, ROCK) for throw in throws], RPSLS
    ) == (
        "You threw what you had gone longest without: 16 of 26 times. "
        "Luck would give about 5."
    )


@for_each_rule_set
@pytest.mark.parametrize(
    ("name", "get_candidates"), HABITS, ids=[name for name, _ in HABITS]
)
def test_noisy_habit_is_usually_detected_against_random(rules, name, get_candidates):
    assert (
        simulate_habit_reports(
            make_noisy_strategy(get_candidates), rules, 100, player_count=40
        ).count(name)
        >= 0.85 * 40
    )


def test_simulated_habits_cover_every_reaction():
    assert {reaction.description for reaction in REACTIONS} <= {
        name for name, _ in HABITS
    }


def test_score_and_goodbye_report_habit_with_counts(player):
    player.throw("paper")
    assert player.visit("/score").find(id="habit") is None
    player.throw_many(["rock"] * 9 + ["lizard"] + ["rock"] * 9)
    expected_message = "You favoured rock: 18 of 20 times. Luck would give about 4."
    assert words(player.visit("/score").find(id="habit")) == expected_message
    assert words(player.quit_game().find(id="habit")) == expected_message


def build_rounds(player, computer):
    return list(
        map(CLASSIC.resolve, parse_throw_keys(player), parse_throw_keys(computer))
    )


def test_final_run_against_learner_is_reported_as_run(player):
    player.set_options(opponent="learner")
    player.seed_rounds(parse_throw_keys("RSLKR" + "P" * 35))
    expected_message = "You threw paper 35 times in a row."
    assert words(player.visit("/score").find(id="habit")) == expected_message
    assert words(player.quit_game().find(id="habit")) == expected_message


@for_each_rule_set
@pytest.mark.parametrize("is_at_end", [False, True])
def test_long_run_is_not_attributed_to_outcome(rules, is_at_end):
    detection_rate, misattributed_rate = measure_run_detection(
        rules, 200, "learner", is_at_end
    )
    assert detection_rate >= 0.95
    assert misattributed_rate <= 0.03


@pytest.mark.parametrize("opening", ["RRP", "PPR", "RPS", "PRP", "RRR"])
def test_run_after_short_opening_is_reported_instead_of_reaction(opening):
    assert measure_missed_runs(parse_throw_keys(opening), CLASSIC, 40) <= 0.05


@pytest.mark.parametrize(
    ("run_length", "expected_message"),
    [
        (16, "After a loss you repeated your throw: 19 of 19 times."),
        (17, "You threw scissors 17 times in a row."),
    ],
)
def test_reaction_is_dropped_if_longest_run_supplies_80_percent_of_hits(
    run_length, expected_message
):
    # Four losses are each followed by a repeat, which wins or ties. Every round of the
    # run then loses, so the run supplies 15 of 19 hits, or 16 of 20.
    player_keys = "RRPPSSRR" + "S" * run_length
    computer_keys = "PRSPRSPS" + "R" * run_length
    message = describe_strongest_habit(
        build_rounds(player_keys, computer_keys), CLASSIC
    )
    assert message.startswith(expected_message)


@pytest.mark.parametrize(
    ("rock_count", "expected_message"),
    [(153, "You threw paper 24 times in a row."), (154, "You favoured rock: 154 of")],
)
def test_run_p_value_is_multiplied_by_spans_of_its_own_length(
    rock_count, expected_message
):
    # A run of 24 fits 12 times into 300 rounds, and 12 / 3**23 is 1.3e-10. The exact
    # p-values of 153 and 154 rocks are 2.2e-10 and 1.0e-10.
    other_keys = ("R" * rock_count + "PS" * 150)[: 300 - 24]
    assert describe_habit_with_run(other_keys, 100, 24).startswith(expected_message)


def describe_habit_with_run(other_keys, start_index, length):
    """Return the habit of a classic game with a run of paper among `other_keys`."""
    rng, keys = Random(1), list(other_keys)
    rng.shuffle(keys)
    # An adjacent paper would lengthen the run.
    while "P" in keys[max(start_index - 1, 0) : start_index + 1]:
        rng.shuffle(keys)
    keys[start_index:start_index] = "P" * length
    return describe_strongest_habit(
        build_rounds(keys, rng.choices("RPS", k=len(keys))), CLASSIC
    )


@pytest.mark.parametrize("start_index", [0, 100, 288])
def test_long_term_bias_outranks_single_run_of_12(start_index):
    assert describe_habit_with_run(
        "R" * 137 + "P" * 70 + "S" * 81, start_index, 12
    ) == ("You favoured rock: 137 of 300 times. Luck would give about 100.")


@pytest.mark.parametrize(
    ("round_count", "start_index", "length", "habit"),
    [
        (100, 40, 11, None),
        (100, 40, 12, "You threw paper 12 times in a row."),
        (299, 0, 20, "You threw paper 20 times in a row."),
        (300, 1, 20, "You threw paper 20 times in a row."),
        (300, 0, 20, "You threw paper at least 20 times in a row."),
    ],
)
def test_run_needs_12_throws_and_notes_truncated_history(
    round_count, start_index, length, habit
):
    other_keys = ("RPS" * 100)[: round_count - length]
    assert describe_habit_with_run(other_keys, start_index, length) == habit


def test_last_throw_is_not_a_trial_of_its_successor():
    # Fourteen rocks are followed by scissors, and nothing follows the fifteenth.
    keys = "RSP RSL RSKK RSPL RS RSKP RSS RSPP RSLP RS RSSL RSPK RSK RSLL R"
    rounds = [
        RPSLS.resolve(throw, throw) for throw in parse_throw_keys(keys.replace(" ", ""))
    ]
    assert describe_strongest_habit(rounds, RPSLS).startswith(
        "After rock you threw scissors: 14 of 14 times."
    )


def test_score_omits_habit_when_none_is_significant(player):
    player.seed_rounds(parse_throw_keys("RPPSRSSPRRSPSRPRSSPP"))
    session_data = player.session_data
    session_data["game"]["history"] = "".join(
        map(encode_round, build_rounds("RPPSRSSPRRSPSRPRSSPP", "RPS" * 7))
    )
    player.session_data = session_data
    assert player.visit("/score").find(id="habit") is None


@pytest.mark.parametrize(
    ("rules", "names"),
    [
        ("rpsls", "rock, paper"),
        ("classic", "rock, rock, paper, paper, scissors, scissors"),
    ],
)
def test_score_reports_sequence_played_against_learner(player, rules, names):
    player.set_options(rules=rules, opponent="learner")
    player.seed_rounds(
        ([RPSLS.read_throw(name) for name in names.split(",")] * 20)[:40]
    )
    assert words(player.visit("/score").find(id="habit")).startswith(
        f"You repeated the sequence {names}: no slips in your last 40 throws."
    )


def test_every_exact_classic_sequence_is_found():
    for sequence in list_primitive_sequences(CLASSIC):
        assert next(find_repetitions(list(sequence * 20)[:40])) == (sequence, 40, 0)


@for_each_rule_set
@pytest.mark.parametrize("opponent", ["random", "learner"])
@pytest.mark.parametrize(("slip_count", "min_rate"), [(0, 1), (1, 0.95), (2, 0.95)])
def test_sequence_is_detected_with_up_to_two_slips(
    rules, opponent, slip_count, min_rate
):
    rng = Random(slip_count)
    detections = [
        is_sequence_detected(
            sequence,
            generate_sequence_with_slips(sequence, slip_count, rules, rng),
            rules,
            opponent,
            rng,
        )
        for sequence in rng.sample(
            list_primitive_sequences(rules)[:800], 100 if opponent == "random" else 20
        )
    ]
    assert sum(detections) >= min_rate * len(detections)


@pytest.mark.parametrize(
    ("keys", "slip_count"),
    [("PSRPSR", 0), ("RPSRRSRP", 1), ("RPSPSRPS", 1), ("RPSSRPS", 1), ("RPPRPSPS", 2)],
)
def test_wrong_missing_or_extra_throw_counts_as_one_slip(keys, slip_count):
    assert count_slips(parse_throw_keys(keys), (ROCK, PAPER, SCISSORS)) == slip_count


@pytest.mark.parametrize(
    ("keys", "expected_text"),
    [
        ("RP" * 8 + "R", None),
        ("RP" * 9, "no slips in your last 18 throws"),
        ("RP" * 5 + "SP" + "RP" * 5, "1 slip in your last 22 throws"),
        ("RPRPSPRPRPRS" + "RP" * 5, None),
        ("RPRPSPRPRPRS" + "RP" * 7, "2 slips in your last 26 throws"),
        ("S" * 40 + "RP" * 12, "no slips in your last 24 throws"),
        ("S" * 40 + "RP" * 30, "no slips in your last 60 throws"),
        ("S" * 40 + "RP" * 11, None),
        ("R" * 15 + "P" + "R" * 15 + "P" + "R" * 8, None),
    ],
)
def test_sequence_requires_enough_rounds_and_few_slips(keys, expected_text):
    repetition = next(find_repetitions(parse_throw_keys(keys)), None)
    assert (repetition and str(repetition)) == (
        expected_text and f"You repeated the sequence rock, paper: {expected_text}."
    )


@pytest.mark.parametrize(
    ("keys", "habit"),
    [
        (
            "RPS" * 8,
            "You repeated the sequence rock, paper, scissors: no slips in your last 24 "
            f"throws. {COPIED}: 23 of 23 times. Luck would give about 8.",
        ),
        (
            "RPS" * 5,
            "You switched to what beats your last throw: 14 of 14 times. Luck would "
            f"give about 5. {COPIED}: 14 of 14 times. Luck would give about 5.",
        ),
        (
            "RPS" * 4 + "R" + "RPS" * 4,
            f"{COPIED}: 24 of 24 times. Luck would give about 8.",
        ),
    ],
    ids=["a sequence", "their own throws", "unequal counts"],
)
def test_confounded_copying_is_reported_beside_strongest_habit(keys, habit):
    assert (
        describe_strongest_habit(build_rounds(keys, keys[1:] + "R"), CLASSIC) == habit
    )


@for_each_rule_set
@pytest.mark.parametrize("opponent", ["random", "learner"])
@pytest.mark.parametrize(
    ("strategy", "name"), EXACT_STRATEGY_CASES, ids=["copying", "countering"]
)
def test_reaction_is_detected_when_learner_makes_it_periodic(
    rules, opponent, strategy, name
):
    assert all(simulate_exact_detection(strategy, name, rules, 30, opponent))


@for_each_rule_set
@pytest.mark.parametrize(
    ("name", "get_candidates"), HABITS, ids=[name for name, _ in HABITS]
)
def test_noisy_habit_is_usually_detected_against_learner(rules, name, get_candidates):
    assert (
        simulate_habit_reports(
            make_noisy_strategy(get_candidates), rules, 100, 10, "learner"
        ).count(name)
        >= 7
    )


@pytest.mark.parametrize(("round_count", "is_detected"), [(29, False), (30, True)])
def test_sequence_of_ten_requires_three_full_periods(round_count, is_detected):
    names = "rock, rock, paper, paper, scissors, scissors, lizard, lizard, Spock, Spock"
    throws = [RPSLS.read_throw(name) for name in names.split(",")] * 3
    habit = describe_strongest_habit(
        [RPSLS.resolve(throw, ROCK) for throw in throws[:round_count]], RPSLS
    )
    assert (f"the sequence {names}: no slips" in (habit or "")) is is_detected


def test_scattered_exceptions_to_one_throw_are_not_reported_as_sequence():
    throws = [PAPER if number in (2, 21, 32, 39) else ROCK for number in range(1, 41)]
    rounds = play_throws(throws, CLASSIC, "learner", Random(1))
    assert describe_strongest_habit(rounds, CLASSIC) == (
        "You favoured rock: 36 of 40 times. Luck would give about 13."
    )
    assert measure_false_sequences(CLASSIC, 200) <= 0.03


@pytest.mark.parametrize(("period_count", "slip_counts"), [(5, []), (6, [2])])
def test_sequence_may_have_one_slip_per_three_other_throws(period_count, slip_counts):
    # Two of the periods have an extra rock, and each period has one paper.
    keys = "RRRRP" + "RRRRRP" * 2 + "RRRRP" * (period_count - 3)
    repetitions = find_repetitions(parse_throw_keys(keys))
    assert [
        repetition.slip_count
        for repetition in repetitions
        if len(repetition.sequence) == 5
    ] == slip_counts
