"""A stateful property test: any sequence of player actions keeps every tally exact."""

from itertools import count

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from support.model import GameModel, count_outcomes
from support.player import Player, fields, get_match_score, make_app, parse_html, tally
from support.rule_tables import EXPECTED_ROUNDS

from rpsls_web.cookie import store

OPTION_NAMES = ("rules", "opponent", "first_to")
THROWS = st.sampled_from(["rock", "paper", "scissors", "lizard", "spock"])
OPTIONS = st.tuples(
    st.sampled_from(["rpsls", "classic"]),
    st.sampled_from(["random", "learner"]),
    st.sampled_from(["3", ""]),
)
TAB_AGES = st.integers(0, 5)


class BrowserStateMachine(RuleBasedStateMachine):
    """Each step leaves a tab open, with the play page and the model at that step."""

    def __init__(self, app, covered_cases):
        super().__init__()
        self.player, self.tabs, self.covered_cases = Player(app), [], covered_cases
        self.menu = self.player.get_form("/new") | {"match": None}
        self.game, self.ended = GameModel(0), None

    def get_tab(self, age):
        return self.tabs[max(0, len(self.tabs) - 1 - age)]

    def end_game(self, options):
        self.ended = self.game if self.game.outcomes else self.ended
        self.game = GameModel(self.game.number + 1, options)

    def start_rematch_if_over(self):
        if self.game.is_match_over:
            self.covered_cases.add("rematch")
            self.game = self.game.start_rematch()

    @rule(age=TAB_AGES, throw=THROWS)
    def throw_in_any_tab(self, age, throw):
        game, page = self.get_tab(age)
        self.player.client.post("/play", data=fields(page, "/play") | {"throw": throw})
        outcomes = {
            computer: outcome
            for rules, player, computer, outcome, _ in EXPECTED_ROUNDS
            if (rules.name, player) == (game.options[0], throw)
        }
        if game == self.game and outcomes and not game.is_match_over:
            result = parse_html(self.player.client.get("/play"), id="result").div
            self.game = self.game.append_outcomes(outcomes[result["data-computer"]][0])

    @rule(outcome=st.sampled_from(["win", "loss"]))
    def finish_match(self, outcome):
        if self.game.is_match_over:
            self.player.start_rematch()
            self.start_rematch_if_over()
        round_count = 3 - self.game.match_outcomes[-1].count(outcome[0]) % 3
        self.player.throw_to(*[outcome] * round_count)
        self.game = self.game.append_outcomes(outcome[0] * round_count)

    @rule(
        action=st.sampled_from(["/play", "/new", "/quit"]),
        field=st.sampled_from(["csrf_token", "seal", "throw", "game", "match"]),
        text=st.text(max_size=9),
    )
    def send_invalid_form(self, action, field, text):
        form = fields(self.get_tab(0)[1], "/play") | {
            "rules": "none",
            field: f"?{text}",
        }
        assert self.player.client.post(action, data=form).status_code in (303, 400, 422)

    @rule(options=OPTIONS)
    def choose_options(self, options):
        self.player.client.post(
            "/new", data=self.menu | dict(zip(OPTION_NAMES, options, strict=True))
        )
        if not self.game.outcomes:
            self.game = self.game._replace(options=options)
        elif options == self.game.options:
            self.start_rematch_if_over()
        elif self.game.is_match_over or not self.game.match_outcomes[-1]:
            self.covered_cases.add("other options")

    @rule(age=TAB_AGES, options=OPTIONS)
    def end_game_in_any_tab(self, age, options):
        game, page = self.get_tab(age)
        form = self.menu | dict(zip(OPTION_NAMES, options, strict=True))
        self.player.client.post(
            "/new", data=form | {"end": fields(page, "/quit")["game"]}
        )
        if game.number == self.game.number:
            self.covered_cases.add("end")
            self.end_game(options)

    @initialize(options=OPTIONS, outcome=st.sampled_from([None, "win", "loss"]))
    def start_game(self, options, outcome):
        """Start most runs at the end of a match, which has the most edge cases."""
        self.choose_options((*options[:2], "3") if outcome else options)
        if outcome:
            self.finish_match(outcome)

    @rule(age=st.integers(0, 2))
    def rematch_in_any_tab(self, age):
        tabs = [tab for tab in self.tabs if tab[0].is_match_over]
        if tabs:
            game, page = tabs[max(0, len(tabs) - 1 - 2 * age)]
            self.player.client.post("/new", data=fields(page, "/new"))
            if game == self.game:
                self.start_rematch_if_over()
            else:
                self.covered_cases.add("old rematch")

    @rule(age=TAB_AGES)
    def quit_in_any_tab(self, age):
        game, page = self.get_tab(age)
        goodbye = self.player.send("/quit", fields(page, "/quit"))
        if game.number == self.game.number:
            self.end_game(self.game.options)
        if self.ended:
            assert tally(goodbye) == count_outcomes(self.ended.outcomes)
            rows = self.player.download_csv(goodbye)
            assert [
                (row["outcome"][0], row["match"]) for row in rows
            ] == self.ended.csv_rows

    @invariant()
    def check_tallies(self):
        page = self.player.visit("/play", only=["form", "dl", "b"])
        assert tally(page) == count_outcomes(self.game.match_outcomes[-1])
        match_score = page.find(id="matches-won") and get_match_score(page)
        assert match_score == (self.game.matches if any(self.game.matches) else None)
        assert self.player.game.tally == count_outcomes(self.game.outcomes)
        self.tabs.append((self.game, page))

    def teardown(self):
        assert self.player.get_tally() == count_outcomes(self.game.outcomes)


def test_tallies_match_reference_model_for_any_action_sequence(monkeypatch):
    app, covered_cases = make_app(), set()

    def create_state_machine():
        ids = map(str, count())  # A game's id seeds the computer's throws.
        monkeypatch.setattr(store, "generate_game_id", lambda: next(ids))
        return BrowserStateMachine(app, covered_cases)

    quick_settings = settings(
        max_examples=15,
        stateful_step_count=20,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],  # No test is timed.
    )
    # Hypothesis also samples constants from the project's source, so any edit can
    # change what one seed covers. Further seeds run until these cases are covered.
    expected_cases = {"rematch", "old rematch", "other options", "end"}
    for seed_value in range(10):
        run_state_machine_as_test(
            seed(seed_value)(create_state_machine), settings=quick_settings
        )
        if covered_cases == expected_cases:
            break
    assert covered_cases == expected_cases
