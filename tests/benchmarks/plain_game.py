"""The baseline for speed: the game as a Flask-WTF tutorial would write it."""

import random

from flask import Flask, redirect, render_template, session, url_for
from flask_wtf import FlaskForm
from jinja2 import DictLoader
from wtforms import RadioField, SubmitField

THROW_NAMES = ("rock", "spock", "paper", "lizard", "scissors")
PAGE = """<!doctype html><title>Play</title>
<p>{{ result }}</p>
<p>{{ score.win }} won, {{ score.loss }} lost, {{ score.tie }} tied</p>
<form method="post">{{ form.hidden_tag() }}{{ form.throw() }}{{ form.submit() }}</form>
"""


class ThrowForm(FlaskForm):
    throw = RadioField(choices=THROW_NAMES)
    submit = SubmitField()


def create_plain_game():
    app = Flask(__name__)
    app.secret_key = "a key for the benchmark"
    app.jinja_loader = DictLoader({"play.html": PAGE})

    @app.route("/play", methods=["GET", "POST"])
    def play():
        form = ThrowForm()
        score = session.get("score", {"win": 0, "loss": 0, "tie": 0})
        if form.validate_on_submit():
            computer = random.randrange(5)
            difference = (THROW_NAMES.index(form.throw.data) - computer) % 5
            outcome = ("tie", "win", "win", "loss", "loss")[difference]
            session["score"] = score | {outcome: score[outcome] + 1}
            session["result"] = (
                f"{form.throw.data} against {THROW_NAMES[computer]}: {outcome}"
            )
            return redirect(url_for("play"), 303)
        result = session.get("result", "")
        return render_template("play.html", form=form, score=score, result=result)

    return app
