"""The expected content of each page for a ReferenceGame, keyed by CSS selector.

A selector that ends in "@name" selects that attribute of its elements. A page may have
more than is listed, such as a value that a student has added.
"""

from fractions import Fraction

from .long_game import MAX_HISTORY_LENGTH, pluralize_noun, round_half_up

HISTORY_LIMIT_LABEL = f"(last {MAX_HISTORY_LENGTH} rounds)"
CIRCLE = ("rock", "spock", "paper", "lizard", "scissors")


def format_percent(fraction):
    return f"{round_half_up(100 * fraction)}%"


def format_svg_percent(fraction):
    return f"{float(fraction):.1%}"


def build_expected_bars(table, lengths, expected_lengths):
    return {
        f"{table} rect:nth-child(2) @width": list(map(format_svg_percent, lengths)),
        f"{table} rect:nth-child(3) @x": list(
            map(format_svg_percent, expected_lengths)
        ),
    }


def build_expected_counts(rounds, matches):
    """Return the counts that the public interface names."""
    names = ("#wins", "#losses", "#ties", "#matches-won", "#matches-lost")
    texts = [[str(n)] for n in rounds] + [[str(n)] * any(matches) for n in matches]
    return dict(zip(names, texts, strict=True))


def format_mode(reference):
    _, opponent, first_to = reference.model.options
    return f"{opponent.title()} opponent" + f" · first to {first_to}" * bool(first_to)


def format_caption(reference):
    rules = "Classic" if len(reference.throws) == 3 else "Five throws"
    rounds_text = pluralize_count(len(reference.rounds), "round")
    return f"{rounds_text} · {rules} · {format_mode(reference)}"


def build_expected_totals(reference):
    """Return the totals on the menu, the score page and the goodbye page."""
    (wins, losses, ties), match = reference.tally, reference.match
    round_totals = f"Rounds: you {wins}, computer {losses}, ties {ties}"
    if any(match) and not reference.model.is_match_over:
        round_totals += f" Unfinished match: you {match[0]}, computer {match[1]}"
    has_matches = any(reference.model.matches)
    large_counts = reference.model.matches if has_matches else (wins, ties, losses)
    return build_expected_counts(reference.tally, reference.model.matches) | {
        ".tally dd": list(map(str, large_counts)),
        ".round-totals": [round_totals] * has_matches,
        ".card .caption": [format_caption(reference)],
    }


def build_expected_analysis(reference):
    """Return Learner's accuracy and the habit: after a match, on Score and on Quit."""
    throw_count = len(reference.throws)
    most_common, count = reference.count_throws("player").most_common(1)[0]
    expected_count = round_half_up(Fraction(reference.guess_count, throw_count))
    guesses = (
        f"Learner got {reference.correct_guess_count:,} "
        f"of its {reference.guess_count:,} guesses right, "
        f"where blind guessing gets about {expected_count:,}."
    )
    return {
        "#guesses": [guesses] * bool(reference.learner),
        ".eyebrow": [f"Your strongest habit {HISTORY_LIMIT_LABEL}"],
        "#habit": [
            f"You favoured {most_common}: {count} of {MAX_HISTORY_LENGTH} times. "
            f"Luck would give about {MAX_HISTORY_LENGTH // throw_count}."
        ],
    }


def build_expected_report(reference):
    link = {".report a[href$='.csv']": [f"Download as CSV {HISTORY_LIMIT_LABEL}"]}
    return build_expected_totals(reference) | build_expected_analysis(reference) | link


def format_match_status(reference):
    has_match_point = [n == reference.first_to - 1 for n in reference.match[:2]]
    if any(has_match_point):
        side = (
            "both"
            if all(has_match_point)
            else "you"
            if has_match_point[0]
            else "the computer"
        )
        return f"Match point to {side}"
    streak_text = (
        f"{pluralize_count(reference.streak, reference.rounds[-1].outcome)} in a row"
    )
    return streak_text if reference.streak >= 3 else ""


def format_match_result(reference):
    wins, losses, _ = reference.match
    return f"{'You win' if wins > losses else 'Computer wins'} the match"


def build_expected_play_page(reference):
    """Return the content of the play page, and of its fetch response."""
    model, (wins, losses, ties) = reference.model, reference.match
    rounds, sides = wins + losses + ties, (wins, losses) if reference.first_to else ()
    position_text = (
        f"Round {rounds:,}" if rounds else f"Match {len(model.match_outcomes):,}"
    )
    matches_text = " Matches: you {}, computer {}".format(*model.matches) * bool(sides)
    markers = [[n < side for n in range(reference.first_to)] for side in sides]
    remaining_wins = [reference.first_to - side for side in sides]
    expected = build_expected_counts(reference.match, model.matches) | {
        "#scoreboard .caption": [
            f"{position_text} · {format_mode(reference)}{matches_text}"
        ],
        ".win-markers i @class": [
            "won" * is_won for side in markers for is_won in side
        ],
        ".win-markers": [f"{n} to go" if n else "" for n in remaining_wins],
        "#match-status": [format_match_status(reference)]
        if rounds and not model.is_match_over
        else [],
        "#rematch @class": ["win" if wins > losses else "loss"] * model.is_match_over,
        "#rematch :is(h2, p)": [format_match_result(reference), f"{wins}–{losses}"]
        * model.is_match_over,
    }
    expected |= {
        selector: texts * model.is_match_over
        for selector, texts in build_expected_analysis(reference).items()
    }
    return expected | (build_expected_working(reference) if rounds else {})


def build_expected_working(reference):
    player, computer, outcome, _ = reference.rounds[-1]
    player_number = CIRCLE.index(player.slug)
    computer_number = CIRCLE.index(computer.slug)
    outcome_label = {"win": "you win", "loss": "computer wins", "tie": "a tie"}[outcome]
    arithmetic = (
        f"{player} {player_number}, {computer} {computer_number}, "
        f"difference {(player_number - computer_number) % 5}: {outcome_label}. "
        f"That is ({player_number} \N{MINUS SIGN} {computer_number}) modulo 5. "
        "A difference of 0 ties, 1 or 2 wins, and 3 or 4 loses."
    )
    if len(reference.throws) == 3:
        arithmetic += (
            " These 3 throws keep their numbers from the game of 5, "
            "so that one sum decides both games."
        )
    probabilities = [
        reference.probabilities[throw]
        for throw in reference.throws
        if reference.learner
    ]
    guess = "" if reference.guess is None else reference.guess.slug
    return {
        "#working > p:first-child": [arithmetic],
        "#forecast @data-expected": [guess] * bool(reference.learner),
        "#probabilities td": list(map(format_percent, probabilities)),
    } | build_expected_bars(
        "#probabilities",
        probabilities,
        [Fraction(1, len(probabilities)) for _ in probabilities],
    )


def build_expected_live_region(reference, prediction_text):
    """Return the screen reader announcement for the last round."""
    (player, _, outcome, sentence) = reference.rounds[-1]
    (wins, losses, _) = reference.match
    messages = {
        "win": "You win!",
        "loss": "Computer wins!",
        "tie": f"Tie with {player}!",
    }
    match_text = (
        format_match_result(reference)
        if reference.model.is_match_over
        else format_match_status(reference)
    )
    parts = (
        messages[outcome],
        f"{sentence}. You {wins}, computer {losses}.",
        prediction_text,
        match_text,
    )
    return {"#live-region": [" ".join(filter(None, parts))]}


def build_expected_score_page(reference):
    recent = [
        cell
        for number, round_ in list(reference.history_window.items())[:-9:-1]
        for cell in (f"{number:,}", *(str(part).title() for part in round_[:3]))
    ]
    cards = (
        build_expected_outcomes(reference)
        | build_expected_throws(reference)
        | build_expected_lead_chart(reference)
    )
    return (
        build_expected_report(reference)
        | build_expected_luck(reference)
        | {"#recent tbody :is(th, td)": recent}
        | cards
    )


def format_lead(lead):
    return f"{abs(lead)} {'ahead' if lead > 0 else 'behind'}" if lead else "level"


def pluralize_count(number, noun):
    return f"{number:,} {noun if number == 1 else pluralize_noun(noun)}"


def build_expected_luck(reference):
    p_value, lead = reference.p_value, reference.leads[-1]
    games = next(n for n in (10, 100, 1000) if p_value * n >= 1)
    frequency_text = (
        f"{pluralize_count(round_half_up(p_value * games), 'game')} out of {games:,}"
    )
    messages = (
        (0.95, "could easily be luck"),
        (0.2, f"could easily be luck: a gap this big turns up in {frequency_text}"),
        (0.05, f"could be luck: a gap this big turns up in {frequency_text}"),
        (0, f"is rare: luck gives a gap this big in {frequency_text}"),
    )
    message = next(text for threshold, text in messages if p_value >= threshold)
    lead_text = (
        f"{pluralize_count(abs(lead), 'round')} {'ahead' if lead > 0 else 'behind'}"
    )
    return {"#luck": [f"You are {lead_text}. That {message}."] * bool(lead)}


def build_expected_outcomes(reference):
    fractions = [Fraction(n, len(reference.rounds)) for n in reference.tally]
    tie = Fraction(1, len(reference.throws))
    expected_fractions = [(1 - tie) / 2, (1 - tie) / 2, tie]
    streak_text = pluralize_count(reference.streak, reference.rounds[-1].outcome)
    return {
        "#outcomes td:nth-child(2)": list(map(format_percent, fractions)),
        "#outcomes td:nth-child(3)": list(map(format_percent, expected_fractions)),
        "#streaks dd": [
            streak_text,
            str(reference.get_longest_streak("w")),
            str(reference.get_longest_streak("l")),
        ],
    } | build_expected_bars("#outcomes", fractions, expected_fractions)


def build_expected_throws(reference):
    sides = reference.count_throws("player"), reference.count_throws("computer")
    counts = [side[throw] for throw in reference.throws for side in sides]
    expected_count = MAX_HISTORY_LENGTH // len(reference.throws)
    lengths = [Fraction(n, max(counts)) for n in counts]
    return {
        "h2:has(+ #throws)": [f"Throws {HISTORY_LIMIT_LABEL}"],
        "#throws td": list(map(str, counts)),
        "#throws + p": [
            f"Luck would give about {expected_count} of each, at the upright lines."
        ],
    } | build_expected_bars(
        "#throws", lengths, [Fraction(expected_count, max(counts))] * len(counts)
    )


def build_expected_lead_chart(reference):
    leads = reference.leads
    top, bottom = max(leads), min(leads)
    baseline = min(range(bottom, top + 1), key=abs)

    def format_svg_points(values):
        return " ".join(f"{x},{-y}" for x, y in enumerate(values))

    def format_area_points(clamp):
        points = format_svg_points(clamp(y, baseline) for y in leads)
        return f"0,{-baseline} {points} {MAX_HISTORY_LENGTH},{-baseline}"

    zero_offsets = [format_svg_percent(Fraction(top, top - bottom))] * (baseline == 0)
    return {
        ".lead h2": [f"Your lead {HISTORY_LIMIT_LABEL}"],
        ".chart span": [f"{y:+}".replace("-", "\N{MINUS SIGN}") for y in (top, bottom)],
        ".chart svg:not(.zero-label) @viewbox": [
            f"0 {-top} {MAX_HISTORY_LENGTH} {top - bottom}"
        ],
        ".chart polyline @points": [format_svg_points(leads)],
        ".chart polygon.win @points": [format_area_points(max)],
        ".chart polygon.loss @points": [format_area_points(min)],
        ".chart line @x2": ["100%" for _ in zero_offsets],
        ".chart text @y": zero_offsets,
        "#lead": [
            f"From {format_lead(leads[0])} "
            f"before round {min(reference.history_window):,}, "
            f"to {format_lead(leads[-1])} now."
        ],
    }


def get_final_score(reference):
    """Return both sides' counts of matches, or of rounds if there are no matches."""
    return reference.model.matches if reference.first_to else reference.tally[:2]


def build_expected_goodbye_page(reference):
    won, lost = get_final_score(reference)
    message = f"{'You' if won > lost else 'The computer'} won overall"
    return build_expected_report(reference) | {".report h2": [message]}


def build_expected_last_game(reference):
    won, lost = get_final_score(reference)
    winner = "you" if won > lost else "the computer"
    unit = " in matches" if reference.first_to else ""
    score_text = f"{max(won, lost):,}–{min(won, lost):,}{unit}"
    return {"#last-game": [f"Last game: {winner} won {score_text}"]}


def build_expected_csv_rows(reference, game_id):
    (rules, opponent, _), rows = reference.model.options, reference.model.csv_rows
    return [
        {
            "round": str(number),
            "player": round_.player.slug,
            "computer": round_.computer.slug,
            "outcome": round_.outcome,
            "game": game_id,
            "rules": rules,
            "opponent": opponent,
            "match": rows[number - 1][1],
        }
        for number, round_ in reference.history_window.items()
    ]
