"""Every value on every page, in a game where no two values are equal by coincidence.

In a short or regular game, the match's tally equals the game's and the history window
covers all rounds, so a page could show the wrong one undetected.
"""

from hashlib import sha256

import pytest
from support import expected_pages
from support.long_game import MAX_HISTORY_LENGTH, ReferenceGame, generate_rounds
from support.player import words

from rpsls_web.game import Game
from rpsls_web.seal import SealedThrow

CHECKED_ROUND_COUNT = 30  # Every page is checked after each of the last rounds.
# Each game has its options, the wins, losses and ties of each segment, and a seed. The
# charted lead crosses zero in the first, is negative in the second and positive in the
# third. The second's checked rounds include a won match and a lost match.
GAMES = (
    (
        ("rpsls", "random", "10"),
        [(1010, 1001, 480), (55, 20, 17), (25, 95, 26), (53, 14, 19)],
        46,
    ),
    (
        ("classic", "learner", "5"),
        [(350, 402, 290), (40, 18, 31), (21, 60, 37), (39, 20, 33)],
        716,
    ),
    (
        ("rpsls", "learner", ""),
        [(330, 281, 160), (19, 47, 16), (76, 23, 30), (18, 40, 21)],
        57,
    ),
)


def select_values(page, selector):
    css, _, attribute = selector.partition(" @")
    return [
        " ".join(element.get_attribute_list(attribute)) if attribute else words(element)
        for element in page.select(css)
    ]


def assert_page_content(page, expected):
    assert {
        selector: select_values(page, selector) for selector in expected
    } == expected


def make_sealed_throw(rounds, round_index):
    """Return the computer's throw at `round_index`, with a unique nonce."""
    return SealedThrow(
        rounds[round_index % len(rounds)].computer, f"{round_index:032x}"
    )


def assert_play_page(page, reference, rounds):
    def compute_proof_and_seal(round_index):
        throw, nonce = make_sealed_throw(rounds, round_index)
        proof = f"{throw.slug}:{nonce}"
        return proof, sha256(proof.encode()).hexdigest()

    proof, seal = compute_proof_and_seal(len(reference.rounds) - 1)
    _, next_seal = compute_proof_and_seal(len(reference.rounds))
    codes = [seal, proof, f"printf %s {proof} | sha256sum"] * any(reference.match)
    codes += [next_seal] * (not reference.model.is_match_over)
    assert_page_content(
        page,
        expected_pages.build_expected_play_page(reference) | {"#working code": codes},
    )
    for reason in select_values(page, "#reason"):
        if any(map(str.isdigit, reason)):
            assert reason in reference.list_valid_reasons()


def assert_all_pages(player, reference, rounds):
    assert_play_page(player.visit("/play"), reference, rounds)
    assert_page_content(
        player.visit("/"), expected_pages.build_expected_totals(reference)
    )
    score = player.visit("/score")
    assert_page_content(score, expected_pages.build_expected_score_page(reference))
    assert player.download_csv(score) == expected_pages.build_expected_csv_rows(
        reference, player.game.id
    )


def assert_quit_and_next_game(player, reference, rounds):
    game_id = player.game.id
    goodbye = player.quit_game()
    assert_page_content(goodbye, expected_pages.build_expected_goodbye_page(reference))
    assert player.download_csv(goodbye) == expected_pages.build_expected_csv_rows(
        reference, game_id
    )
    for path in ("/", "/play", "/score"):
        assert_page_content(
            player.visit(path), expected_pages.build_expected_last_game(reference)
        )

    # The next game's values must not be mixed with the ended game's.
    next_reference = ReferenceGame(*reference.model.options)
    for round_ in rounds[:CHECKED_ROUND_COUNT]:
        player.throw(round_.player.slug)
        next_reference.add_round(round_)
        assert_page_content(
            player.visit("/"),
            expected_pages.build_expected_totals(next_reference)
            | expected_pages.build_expected_last_game(reference),
        )
        if next_reference.model.is_match_over:
            player.start_rematch()
            next_reference.start_rematch()
    current_game_caption = {
        "#current-game .caption": [
            f"It is still going, after {CHECKED_ROUND_COUNT} rounds."
        ]
    }
    assert_page_content(
        player.visit("/goodbye"),
        expected_pages.build_expected_goodbye_page(reference) | current_game_caption,
    )


def list_confusable_values(reference):
    """Yield the values that a bug could substitute for one another."""
    leads = reference.leads
    yield from (
        *reference.tally,
        len(reference.rounds),
        MAX_HISTORY_LENGTH,
        min(reference.history_window),
    )
    yield from (0, leads[0], leads[-1], min(leads), max(leads))
    yield from (
        reference.streak,
        reference.get_longest_streak("w"),
        reference.get_longest_streak("l"),
    )
    yield from (
        *reference.count_throws("player").values(),
        *reference.count_throws("computer").values(),
    )
    if reference.first_to:
        yield from (*reference.match, sum(reference.match))
        yield from (*reference.model.matches, len(reference.model.match_outcomes))
    if reference.learner:
        yield from (reference.correct_guess_count, reference.guess_count)


@pytest.mark.parametrize(
    ("options", "segments", "seed"), GAMES, ids=["-".join(game[0]) for game in GAMES]
)
def test_all_pages_match_reference_values_in_long_game(
    player, monkeypatch, options, segments, seed
):
    rounds = generate_rounds(options[0], segments, seed)
    reference = ReferenceGame(*options)
    monkeypatch.setattr(
        Game,
        "seal_next_throw",
        lambda game, _: make_sealed_throw(rounds, game.tally.total),
    )
    player.set_options(rules=options[0], opponent=options[1], first_to=options[2])
    player.seed_rounds(round_.player for round_ in rounds[:-CHECKED_ROUND_COUNT])
    for round_ in rounds[:-CHECKED_ROUND_COUNT]:
        reference.add_round(round_)
        if reference.model.is_match_over:
            reference.start_rematch()

    initial_match_count, announcements = len(reference.model.match_outcomes), []
    for round_ in rounds[-CHECKED_ROUND_COUNT:]:
        fragments = player.throw_via_fetch(round_.player.slug)
        reference.add_round(round_)
        assert_play_page(fragments, reference, rounds)
        assert_page_content(
            fragments,
            expected_pages.build_expected_live_region(
                reference, "".join(select_values(fragments, "#forecast"))
            ),
        )
        announcements += select_values(fragments, "#live-region")
        assert_all_pages(player, reference, rounds)
        if reference.model.is_match_over:
            player.start_rematch()
            reference.start_rematch()
            assert_all_pages(player, reference, rounds)
    confirmation_page = player.visit("/?first_to=3")
    assert_page_content(
        confirmation_page,
        {".card .caption": [expected_pages.format_caption(reference)]},
    )
    assert_quit_and_next_game(player, reference, rounds)

    # The seed must give a game that is as irregular as the module docstring says.
    assert len(set(list_confusable_values(reference))) == len(
        list(list_confusable_values(reference))
    )
    assert min(reference.leads) < reference.leads[-1] < max(reference.leads)
    assert any(line.endswith("in a row") for line in announcements)
    assert (
        not reference.first_to
        or len(reference.model.match_outcomes) > initial_match_count > 101
    )
