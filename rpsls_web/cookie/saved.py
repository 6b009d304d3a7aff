"""The state in one browser's cookie: the current game, and the last ended game."""

from dataclasses import replace
from typing import NamedTuple

from ..game import Game, Options, Tally


class LegacyGameSummary(NamedTuple):
    """An ended game from a format 1 cookie, which stored only these fields."""

    id: str
    tally: Tally
    habit: str | None


class SavedState(NamedTuple):
    """The game data of the session cookie, as an immutable value."""

    game: Game
    ended_game: Game | LegacyGameSummary | None = None
    has_quit_without_rounds: bool = False  # The last Quit ended a game with no rounds.

    @property
    def has_ended_history(self) -> bool:
        """Whether `ended_game` is a full Game, with its history and options."""
        return isinstance(self.ended_game, Game)

    def find_game(self, game_id: str) -> Game | None:
        """Return the game with `game_id`, or None if its history is not stored."""
        for game in self.game, self.ended_game:
            if isinstance(game, Game) and game.id == game_id:
                return game
        return None

    def set_options(self, options: Options) -> "SavedState":
        """Return the state with `options` on the current game, which has no rounds."""
        return self._replace(game=Game.new(self.game.id, options))

    def quit_game(self, next_id: str, next_options: Options) -> "SavedState":
        """Return the state with the current game ended, and the next one started."""
        next_game = Game.new(next_id, next_options)
        if not self.game.history:  # An empty game does not replace `ended_game`.
            return self._replace(game=next_game, has_quit_without_rounds=True)
        ended_game = replace(self.game, learner=None)  # It chooses no more throws.
        return SavedState(next_game, ended_game)
