"""Distinguish the game's links, forms and files from those that a student adds."""

import re
from urllib.parse import urljoin, urlsplit

from .player import words

PAGE_PATH_PATTERN = r"/(new|play|score|score\.csv|games/.+\.csv|quit|goodbye)?"
STATIC_PATH_PATTERN = r"/(seats\.css|static/(style\.css|game\.js|favicon\.svg))"


def get_target_url(tag):
    """Return the URL of a link, form, button or resource, if it has one."""
    if tag.name == "button":
        tag = tag.find_parent("form") or tag
    return tag.get("href") or tag.get("action") or tag.get("src")


def get_local_path(url):
    """Return the path of `url`, or None if it is external or only a fragment."""
    if not url or url.startswith("#"):
        return None
    url_parts = urlsplit(urljoin("http://localhost", url))
    return url_parts.path if url_parts.netloc == "localhost" else None


def is_game_url(url, prefix=""):
    path = get_local_path(url)
    return bool(
        path
        and re.fullmatch(
            f"({prefix})?({PAGE_PATH_PATTERN}|{STATIC_PATH_PATTERN})", path
        )
    )


def list_game_urls(page, selector, prefix=""):
    """Return the URLs of the elements that match `selector` and belong to the game."""
    urls = map(get_target_url, page.select(selector))
    return [url for url in urls if is_game_url(url, prefix)]


def list_control_labels(page):
    """Return the text of each control, except those that lead outside the game."""
    return [
        words(control)
        for control in page.select("summary, a, button")
        if control.name == "summary" or is_game_url(get_target_url(control))
    ]
