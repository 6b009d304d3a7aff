"""Extract the README's commands, for checks that run them as written."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def find_readme_command(pattern):
    """Return the only line of the README that matches `pattern`."""
    (line,) = re.findall(f"(?m)^{pattern}$", (ROOT / "README.md").read_text("utf-8"))
    return line


def convert_to_windows(line):
    """Apply the README's substitutions for Windows to the command `line`."""
    replacements = {
        "python3": "py",
        ".venv/bin/": ".venv\\Scripts\\",
        " && ": "; ",
        " -e": "",
    }
    for old, new in replacements.items():
        line = line.replace(old, new)
    return line
