"""Install the game outside the checkout and in a renamed clone, and play a round.

This builds packages and needs git and a package index, so pytest collects it
only by name: `pytest tests/check_install.py`. The git URL and the clone are HEAD.
"""

import subprocess
import sys
import venv

import pytest
from support.player import Player, tally
from support.readme_commands import ROOT, find_readme_command
from support.servers import make_proxy_app, read_server_url, start_server_process


def build_wheel_from_sdist(output_directory):
    # By default, build makes the sdist and then the wheel from it.
    subprocess.run(
        [sys.executable, "-m", "build", "-o", output_directory, ROOT], check=True
    )
    return next(output_directory.glob("*.whl"))


def get_git_url(_output_directory):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("get_requirement", [build_wheel_from_sdist, get_git_url])
def test_installed_package_plays_round_and_serves_styles(tmp_path, get_requirement):
    venv.create(tmp_path / "venv", with_pip=True)
    bin_directory = tmp_path / "venv" / "bin"
    subprocess.run(
        [bin_directory / "pip", "install", "-q", get_requirement(tmp_path)], check=True
    )
    with start_server_process(
        command=[bin_directory / "rpsls-web"], cwd=tmp_path
    ) as process:
        player = Player(make_proxy_app(read_server_url(process)))
        page = player.throw("rock")
        assert sum(tally(page)) == 1
        styles = player.client.get(page.find("link", rel="stylesheet")["href"])
        assert styles.mimetype == "text/css"
        assert styles.data == (ROOT / "static" / "style.css").read_bytes()


def test_readme_commands_work_after_clone_is_renamed(tmp_path):
    setup_command, start_command = find_readme_command(
        "python3 .* -m rpsls_web"
    ).rsplit(" && ", 1)
    test_command = (
        find_readme_command("python3 .* pytest -n auto") + " tests/test_rules.py"
    )
    clone = tmp_path / "first"
    subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
    for line, next_name in [(test_command, "second"), (test_command, "José")]:
        subprocess.run(line, shell=True, cwd=clone, check=True)
        clone = clone.rename(tmp_path / next_name)
    subprocess.run(setup_command, shell=True, cwd=clone, check=True)
    with start_server_process(command=start_command.split(), cwd=clone) as process:
        assert (
            sum(tally(Player(make_proxy_app(read_server_url(process))).throw("rock")))
            == 1
        )
    assert not (clone / "instance").exists()


def test_bare_pytest_imports_clone_not_installed_copy(tmp_path):
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
    setup_command, _ = find_readme_command("python3 .* pytest -n auto").rsplit(
        " && ", 1
    )
    subprocess.run(setup_command.replace(" -e", ""), shell=True, cwd=clone, check=True)
    test_command = [".venv/bin/pytest", "tests/test_rules.py"]
    assert subprocess.run(test_command, cwd=clone).returncode == 0
    rules = clone / "rpsls_web/rules.py"
    rules.write_text(rules.read_text("utf-8").replace("crushes", "tickles"), "utf-8")
    assert subprocess.run(test_command, cwd=clone).returncode == 1
