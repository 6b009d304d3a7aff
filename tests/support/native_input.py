"""Native mouse input: xdotool clicks, and Chromium assigns counts and timestamps.

Playwright's synthetic mouse supplies both, so it cannot test what depends on them.
"""

import json
import subprocess
from typing import NamedTuple

from .browser_actions import get_element_center, wait_for_animations, wait_until

# This script only observes. It logs to the console, which survives navigations.
CLICK_LOGGER_SCRIPT = """
let isBusy;
const firstPaint = () => performance.getEntriesByType("paint")[0]?.startTime;
onmousemove = (e) => {
    window.viewportOrigin = [e.screenX - e.x, e.screenY - e.y];
    console.info(e.screenX);
};
addEventListener("click", () => {
    isBusy = !!document.querySelector("[aria-busy]");
}, true);
addEventListener("click", (event) => console.debug(JSON.stringify({
    time: performance.timeOrigin + event.timeStamp,
    page_load_time: performance.timeOrigin,
    page_age: event.timeStamp - (firstPaint() ?? event.timeStamp),
    is_on_button: !!event.target.closest("button"),
    is_busy: isBusy,
    is_rejected: !!document.querySelector(".rejection"),
})));
"""


class Click(NamedTuple):
    """A click event as the page received it. Times are in milliseconds."""

    time: float
    page_load_time: float  # When its page started to load.
    page_age: float  # How long its page had been on the screen.
    is_on_button: bool
    is_busy: bool  # Whether a request was pending.
    is_rejected: bool


def run_xdotool(*arguments):
    subprocess.run(["xdotool", *map(str, arguments)], check=True)


class Mouse:
    """The X11 pointer, over a page of a headed browser."""

    def __init__(self, page, has_javascript):
        self.page, self.clicks = page, []
        self.position = self.logged_x = None
        page.add_init_script(CLICK_LOGGER_SCRIPT)
        page.on("console", self.record_event)
        if not has_javascript:  # Disabling JavaScript would stop the logger too.
            devtools = page.context.new_cdp_session(page)
            devtools.send("Network.enable")
            devtools.send("Network.setBlockedURLs", {"urls": ["*/game.js*"]})

    def record_event(self, message):
        if message.type == "debug":
            self.clicks.append(Click(**json.loads(message.text)))
        elif message.type == "info":
            self.logged_x = int(message.text)

    def move_to(self, selector):
        page = self.page
        wait_for_animations(page)
        while not (origin := page.evaluate("window.viewportOrigin")):
            run_xdotool("mousemove", 300, 300, "mousemove", 310, 310)
        x, y = get_element_center(page, selector)
        self.position = round(origin[0] + x), round(origin[1] + y)
        run_xdotool("mousemove", *self.position)

    def click(self, count, interval_ms=0):
        """Click `count` times, `interval_ms` apart. Return the logged clicks."""
        self.clicks.clear()
        run_xdotool("click", "--repeat", count, "--delay", interval_ms, 1)
        wait_until(self.page, self.probe_event_queue)
        self.page.wait_for_selector(".board:not([aria-busy])")
        return self.clicks

    def probe_event_queue(self):
        """Move the pointer by 2 px, and return whether the page has logged that.

        Native events arrive in order, so every earlier click has then been logged.
        """
        x, y = self.position
        run_xdotool("mousemove", x + 1, y, "mousemove", x + 2, y)
        return self.logged_x in (x + 1, x + 2)
