"""Detect the player's strongest habit, by hypothesis tests against random play.

Each round in which a habit could apply is a *trial*, and a *hit* if the player followed
it. A one-sided binomial test gives each habit a p-value, and a weighted Bonferroni
correction sets its threshold. The strongest habit has the lowest p-value. On equal
p-values, a sequence or a run takes precedence, and then a habit about the player's own
throws.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise, permutations, product
from typing import NamedTuple

from ..history import MAX_HISTORY_LENGTH
from ..rules import LOSS, TIE, WIN, Outcome, Round, RuleSet, Throw
from .sequences import find_repetitions
from .stats import BinomialSample, compute_outcome_probabilities, round_half_up

# The maximum fraction of random players with a false positive on one page view. At a
# lower level, few real habits would be detected in a short game.
SIGNIFICANCE_LEVEL = 0.06
# A habit's Bonferroni weight is its share of the significance level. The default is 1.
TIE_BONFERRONI_WEIGHT = 10  # Ties are rare, so a reaction to one has few trials.
COMMON_BONFERRONI_WEIGHT = 20  # Many people favor one throw, or the least recent one.
MIN_RUN_LENGTH = 12  # In 300 classic rounds, 1 random player in 900 has such a run.
# A reaction is not a habit if the longest run supplies this fraction of its hits.
MAX_RUN_HIT_FRACTION = 0.8

# The outcomes of a throw against an earlier throw, for each relation between the two.
SAME, DIFFERENT, BEATS, LOSES_TO = (TIE,), (WIN, LOSS), (WIN,), (LOSS,)
PLAYER_SIDE, COMPUTER_SIDE = "player", "computer"


class Transition(NamedTuple):
    """A round's outcome, and that of the player's next throw against its two throws."""

    previous_outcome: Outcome
    against_player: Outcome
    against_computer: Outcome

    @classmethod
    def from_round(cls, previous_round: Round, next_throw: Throw) -> "Transition":
        """Return the transition from `previous_round` to the player's `next_throw`."""
        rules = previous_round.rules
        return cls(
            previous_round.outcome,
            rules.decide_winner(next_throw, previous_round.player),
            rules.decide_winner(next_throw, previous_round.computer),
        )


class Reaction(NamedTuple):
    """A habit that depends on the previous round, such as copying the computer."""

    action: str
    # The outcomes of the next throw against the previous one that count as a hit.
    matching_outcomes: tuple[Outcome, ...]
    side: str  # The side that made the previous throw.
    after: Outcome | None = None  # The previous outcome that it requires, if any.

    @property
    def description(self) -> str:
        """The text that reports the habit to the player."""
        subject = f"After a {self.after} you" if self.after else "You"
        return f"{subject} {self.action}"

    def applies_to(self, transition: Transition) -> bool:
        """Return whether `transition` is a trial of this reaction."""
        return self.after in (None, transition.previous_outcome)

    def matches_transition(self, transition: Transition) -> bool:
        """Return whether `transition` is a hit of this reaction."""
        outcome = (
            transition.against_player
            if self.side == PLAYER_SIDE
            else transition.against_computer
        )
        return outcome in self.matching_outcomes and self.applies_to(transition)

    def count_hits(
        self, transitions: Counter[Transition], rules: RuleSet
    ) -> BinomialSample:
        """Count this reaction's hits and trials in `transitions`."""
        trials = list(filter(self.applies_to, transitions))
        hits = filter(self.matches_transition, trials)
        probabilities = compute_outcome_probabilities(rules)
        return BinomialSample(
            hits=sum(transitions[hit] for hit in hits),
            trials=sum(transitions[trial] for trial in trials),
            probability=sum(
                probabilities[outcome] for outcome in self.matching_outcomes
            ),
        )


AVOIDING_REPEATS = Reaction("avoided repeating a throw", DIFFERENT, PLAYER_SIDE)
REACTIONS = (
    Reaction("repeated your last throw", SAME, PLAYER_SIDE),
    AVOIDING_REPEATS,
    Reaction("switched to what beats your last throw", BEATS, PLAYER_SIDE),
    Reaction("switched to what loses to your last throw", LOSES_TO, PLAYER_SIDE),
    Reaction("copied the computer's last throw", SAME, COMPUTER_SIDE),
    Reaction("threw what beats the computer's last throw", BEATS, COMPUTER_SIDE),
    Reaction("threw what loses to the computer's last throw", LOSES_TO, COMPUTER_SIDE),
    Reaction("repeated your throw", SAME, PLAYER_SIDE, after=WIN),
    Reaction("switched to what beats your throw", BEATS, PLAYER_SIDE, after=WIN),
    Reaction("copied the computer's throw", SAME, COMPUTER_SIDE, after=WIN),
    Reaction("repeated your throw", SAME, PLAYER_SIDE, after=LOSS),
    Reaction("switched to what would have won", BEATS, COMPUTER_SIDE, after=LOSS),
    Reaction("copied the computer's throw", SAME, COMPUTER_SIDE, after=LOSS),
    Reaction("repeated your throw", SAME, PLAYER_SIDE, after=TIE),
    Reaction("switched to what would have won", BEATS, COMPUTER_SIDE, after=TIE),
    Reaction("switched to what would have lost", LOSES_TO, COMPUTER_SIDE, after=TIE),
)


class Habit(NamedTuple):
    """A candidate habit: the message that reports it, and the sample that tests it."""

    message: str
    sample: BinomialSample
    side: str = PLAYER_SIDE  # The side whose throws it depends on.
    bonferroni_weight: int = 1
    comparison_count: int = 1  # How many disjoint spans of its length the history has.
    run_hits: int = 0  # How many of a reaction's hits are within the longest run.

    @property
    def is_explained_by_run(self) -> bool:
        """Whether one long run supplies most of the hits.

        Learner keeps beating a player who stays on one throw. That is a run, though it
        also matches a reaction such as repeating a throw after a loss.
        """
        return self.run_hits >= MAX_RUN_HIT_FRACTION * self.sample.hits

    @property
    def adjusted_p_value(self) -> float:
        """The approximate probability of such a sample anywhere in the history."""
        return self.sample.p_value * self.comparison_count


def describe_strongest_habit(rounds: list[Round], rules: RuleSet) -> str | None:
    """Return the message for the strongest habit in `rounds`, or None without one."""
    throws = [round_.player for round_ in rounds]
    runs = list(find_long_runs(throws))
    significant_habits = select_significant_habits(
        [
            *find_frequency_habits(throws, rules),
            *find_reaction_habits(rounds, runs, rules),
            find_least_recent_habit(throws, rules),
        ]
    )
    significant_habits = [
        habit for habit in significant_habits if not habit.is_explained_by_run
    ]
    # Sequences and runs have thresholds of their own, so they skip the correction.
    sequence_habits = select_competitive_sequences(
        find_sequence_habits(throws, rules), significant_habits
    )
    # On equal keys, `min` returns the first.
    strongest = min(
        [*sequence_habits, *find_run_habits(throws, runs, rules), *significant_habits],
        key=lambda habit: (habit.adjusted_p_value, habit.side != PLAYER_SIDE),
        default=None,
    )
    if strongest is None:
        return None
    if confounded := find_confounded_habit(strongest, significant_habits):
        return f"{strongest.message} {confounded.message}"
    return strongest.message


def select_significant_habits(habits: list[Habit]) -> list[Habit]:
    """Return the habits that are significant under a weighted Bonferroni correction.

    Testing many habits would otherwise find one by chance, so they divide
    SIGNIFICANCE_LEVEL among them in proportion to their weights.
    """
    total_weight = sum(habit.bonferroni_weight for habit in habits)
    base_threshold = SIGNIFICANCE_LEVEL / total_weight
    return [
        habit
        for habit in habits
        if habit.adjusted_p_value < habit.bonferroni_weight * base_threshold
    ]


def select_competitive_sequences(
    sequence_habits: Iterator[Habit], other_habits: list[Habit]
) -> list[Habit]:
    """Return the sequences with as many hits as any habit that excludes most throws.

    A sequence predicts one throw where a reaction may allow two, so its p-value can be
    lower even when it fits worse.
    """
    samples = [habit.sample for habit in other_habits]
    min_hits = max(
        (sample.hits for sample in samples if sample.probability < 0.5), default=0
    )
    return [habit for habit in sequence_habits if habit.sample.hits >= min_hits]


def find_confounded_habit(strongest: Habit, habits: list[Habit]) -> Habit | None:
    """Return a reaction to the computer with the hits and trials of `strongest`.

    Against Learner, copying its throws can also produce a sequence. The data cannot
    then show which the player intended, so both are reported.
    """
    if strongest.side == COMPUTER_SIDE:
        return None
    counts = strongest.sample.hits, strongest.sample.trials
    for habit in habits:
        has_same_counts = (habit.sample.hits, habit.sample.trials) == counts
        if habit.side == COMPUTER_SIDE and has_same_counts:
            return habit
    return None


def find_frequency_habits(throws: list[Throw], rules: RuleSet) -> Iterator[Habit]:
    """Yield a habit for favoring each throw, overall and after each other throw."""
    probability, pair_counts = 1 / len(rules.throws), Counter(pairwise(throws))
    for throw in rules.throws:
        sample = BinomialSample(throws.count(throw), len(throws), probability)
        message = format_habit(f"You favoured {throw}", sample)
        yield Habit(message, sample, bonferroni_weight=COMMON_BONFERRONI_WEIGHT)
    for first, second in permutations(rules.throws, 2):
        trials = throws[:-1].count(first)
        sample = BinomialSample(pair_counts[first, second], trials, probability)
        yield Habit(format_habit(f"After {first} you threw {second}", sample), sample)


def find_least_recent_habit(throws: list[Throw], rules: RuleSet) -> Habit:
    """Return the habit of choosing the least recently used throw, if that is unique."""
    queue = list(rules.throws)  # The least recently used throw is first.
    unused_throws = set(rules.throws)
    hits = trials = 0
    for throw in throws:
        if len(unused_throws) <= 1:
            hits += throw is queue[0]
            trials += 1
        queue.remove(throw)
        queue.append(throw)
        unused_throws.discard(throw)
    sample = BinomialSample(hits, trials, 1 / len(rules.throws))
    message = format_habit("You threw what you had gone longest without", sample)
    return Habit(message, sample, bonferroni_weight=COMMON_BONFERRONI_WEIGHT)


def find_reaction_habits(
    rounds: list[Round], runs: list[slice], rules: RuleSet
) -> Iterator[Habit]:
    """Yield a habit for each of REACTIONS, with its hits in the longest of `runs`."""
    transitions = count_transitions(rounds, rules)
    longest_run = max((rounds[run] for run in runs), key=len, default=[])
    run_transitions = count_transitions(longest_run, rules)
    for reaction in REACTIONS:
        sample = reaction.count_hits(transitions, rules)
        run_hits = reaction.count_hits(run_transitions, rules).hits
        message = format_habit(reaction.description, sample)
        weight = TIE_BONFERRONI_WEIGHT if reaction.after is TIE else 1
        yield Habit(message, sample, reaction.side, weight, run_hits=run_hits)


def find_long_runs(throws: list[Throw]) -> Iterator[slice]:
    """Yield the slice of each run of at least MIN_RUN_LENGTH identical throws."""
    start = 0
    for _, run in groupby(throws):
        stop = start + len(list(run))
        if stop - start >= MIN_RUN_LENGTH:
            yield slice(start, stop)
        start = stop


def find_sequence_habits(throws: list[Throw], rules: RuleSet) -> Iterator[Habit]:
    """Yield a habit for each repeated sequence in `throws`."""
    for repetition in find_repetitions(throws):
        # As for a reaction, round 1 is not a trial.
        trials = repetition.round_count - 1
        hits = trials - repetition.slip_count
        yield Habit(
            str(repetition), BinomialSample(hits, trials, 1 / len(rules.throws))
        )


def find_run_habits(
    throws: list[Throw], runs: list[slice], rules: RuleSet
) -> Iterator[Habit]:
    """Yield a habit for each of the `runs` in `throws`."""
    for run in runs:
        throw, length = throws[run.start], run.stop - run.start
        # The first run may have started before the history window.
        is_truncated = run.start == 0 and len(throws) == MAX_HISTORY_LENGTH
        qualifier = "at least " if is_truncated else ""
        message = f"You threw {throw} {qualifier}{length} times in a row."
        sample = BinomialSample(length - 1, length - 1, 1 / len(rules.throws))
        # A long game has room for many runs, so one run is weaker evidence there.
        yield Habit(message, sample, comparison_count=len(throws) // length)


def count_transitions(rounds: list[Round], rules: RuleSet) -> Counter[Transition]:
    """Count the transitions between consecutive `rounds`."""
    table = build_transition_table(rules)
    return Counter(
        table[previous.player, previous.computer, current.player]
        for previous, current in pairwise(rounds)
    )


@cache
def build_transition_table(rules: RuleSet) -> dict[tuple[Throw, ...], Transition]:
    """Map each round's two throws and the player's next throw to their transition."""
    return {
        (player, computer, next_throw): Transition.from_round(
            rules.resolve(player, computer), next_throw
        )
        for player, computer, next_throw in product(rules.throws, repeat=3)
    }


def format_habit(description: str, sample: BinomialSample) -> str:
    """Return `description` followed by the observed and the expected hits."""
    return (
        f"{description}: {sample.hits} of {sample.trials} times. "
        f"Luck would give about {round_half_up(sample.expected_hits)}."
    )
