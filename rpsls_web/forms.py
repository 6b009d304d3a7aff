"""The game's three WTForms forms, and the parsing of query parameters."""

from difflib import get_close_matches
from typing import Any

from flask import abort, request
from flask_wtf import FlaskForm
from werkzeug.datastructures import MultiDict
from wtforms import Field, HiddenField, RadioField, SelectChoice, StringField
from wtforms.validators import InputRequired, ValidationError

from .game import MATCH_LENGTHS, OPPONENTS, Game, Options
from .rules import RULE_SETS, RuleSet, Throw
from .text import normalize_text

# The minimum similarity, from 0 to 1, of a query parameter's name to an option's. A
# mail client's "amp;rules" matches, and "results" does not.
FUZZY_MATCH_CUTOFF = 0.7


def make_choice(value: str, label: str, hint: str) -> SelectChoice:
    """Return a radio choice, with the `hint` that the menu shows under `label`."""
    return SelectChoice(value, label, render_kw={"hint": hint})


def parse_query_options() -> dict[str, Any]:
    """Return the options in the query, fuzzy-matching the parameter names."""
    parameters = {normalize_text(name): value for name, value in request.args.items()}
    return {
        option: parameters[name]
        for option in Options._fields
        for name in get_close_matches(
            option, parameters, n=1, cutoff=FUZZY_MATCH_CUTOFF
        )
    }


class GameForm(FlaskForm):
    """The base class of the game's forms. Other forms need only FlaskForm."""

    class Meta:
        """One override of Flask-WTF's defaults."""

        def wrap_formdata(self, form: FlaskForm, formdata: Any) -> Any:
            """Use `formdata` or the request's form fields, but no JSON or files."""
            if isinstance(formdata, MultiDict):
                return formdata
            if not form.is_submitted():
                return None
            # JSON would otherwise be treated as an empty form, and reset the options.
            if not request.form or any(
                len(values) > 1 for values in request.form.listvalues()
            ):
                abort(400, "The game takes only a form, with one value to a field.")
            return request.form


class OptionField(RadioField):
    """A radio group for one of the menu's options."""

    def process_formdata(self, valuelist: list[Any]) -> None:
        """Match a choice after normalization. An invalid value is kept as it is."""
        choices = {normalize_text(value): value for value, *_ in self.iter_choices()}
        super().process_formdata(
            [choices.get(normalize_text(text), text) for text in valuelist]
        )


class OptionsForm(GameForm):
    """The menu's options. An omitted option takes its default."""

    rules = OptionField(
        "Rules",
        choices=[
            make_choice(name, rule_set.label, rule_set.hint)
            for name, rule_set in RULE_SETS.items()
        ],
        default=Options().rules.name,
    )
    opponent = OptionField(
        "Opponent",
        choices=[
            make_choice(name, opponent.label, opponent.hint)
            for name, opponent in OPPONENTS.items()
        ],
        default=Options().opponent,
    )
    first_to = OptionField(
        "First to",
        choices=[
            *(make_choice(str(wins), str(wins), "wins") for wins in MATCH_LENGTHS),
            make_choice("", "No end", "until I quit"),
        ],
        default="",
    )
    # The game and match of the page, so that a stale tab cannot change a newer game.
    match = HiddenField()
    end = StringField()  # The id of a game to end. Only "End this game" sends it.

    def select_options(self, options: Options) -> None:
        """Set the fields to `options`."""
        self.rules.data, self.opponent.data = options.rules.name, options.opponent
        self.first_to.data = str(options.first_to or "")

    def targets_current_match(self, game: Game) -> bool:
        """Return whether `end` is empty, and `match` is empty or current."""
        return not self.end.data and self.match.data in (None, "", game.match_token)

    @property
    def options(self) -> Options:
        """The selected options. The form must be valid."""
        first_to = int(self.first_to.data) if self.first_to.data else None
        return Options(RULE_SETS[self.rules.data], self.opponent.data, first_to)


class ThrowField(Field):
    """The name of a throw, clicked or typed. `data` is the parsed Throw."""

    data: Throw
    rules: RuleSet

    @property
    def text(self) -> str:
        """The submitted text, to render again if it is invalid."""
        return str(self.raw_data[0]) if self.raw_data else ""

    def pre_validate(self, form: Any) -> None:
        """Parse `text` under `rules`, or raise an error that lists the throws."""
        try:
            self.data = self.rules.read_throw(self.text)
        except ValueError:
            raise ValidationError(f"Choose {self.rules.choices_text}.") from None


class ThrowForm(GameForm):
    """A throw, and the seal of the round that it is for."""

    throw = ThrowField()
    seal = HiddenField()

    def __init__(self, rules: RuleSet) -> None:
        """Bind the request's form data, to be validated under `rules`."""
        # CSRFProtect has checked the token already. With its own check on, this form
        # would also sign a new token for every throw, which is slow and unnecessary.
        super().__init__(meta={"csrf": False})  # type: ignore[no-untyped-call]
        self.throw.rules = rules


class QuitForm(GameForm):
    """The id of the game to end, so that a stale tab cannot end a newer game."""

    game = HiddenField(validators=[InputRequired()])
