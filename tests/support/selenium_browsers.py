"""Selenium drivers, as Playwright can't drive system Firefox or WebKit."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait


class BrowserDriver:
    """A WebDriver wrapper whose actions retry until they succeed or time out."""

    def __init__(self, driver):
        self.driver = driver

    def wait_until(self, condition):
        # A page may be replaced while it is being read.
        wait = WebDriverWait(self.driver, 30, 0.1, [WebDriverException])
        return wait.until(lambda _: condition())

    def find_element(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def wait_for_text(self, selector, text):
        self.wait_until(
            lambda: text in " ".join(self.find_element(selector).text.split())
        )

    def click_element(self, selector):
        self.wait_until(lambda: self.find_element(selector).click() or True)

    def send_keys(self, keys):
        """Send `keys` to the focused element."""
        keys = keys.replace("\n", Keys.ENTER)
        webdriver.ActionChains(self.driver).send_keys(keys).perform()

    def get_round_count(self):
        return sum(
            int(self.find_element(f"#{name}").text)
            for name in ("wins", "losses", "ties")
        )


def find_executable(name):
    """Return the path of `name`. Without one, Selenium would try to download it."""
    path = shutil.which(name)
    assert path, f"Put {name} on PATH: tests/README.md says where it comes from"
    return path


@contextmanager
def launch_chromium(home_directory):
    """Yield a driver for Chromium, which saves downloads in `home_directory`."""
    options = webdriver.ChromeOptions()
    options.binary_location = find_executable("chromium")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Root cannot start it otherwise.
    options.add_experimental_option(
        "prefs", {"download.default_directory": str(home_directory)}
    )
    service = webdriver.ChromeService(find_executable("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as driver:
        yield BrowserDriver(driver)


@contextmanager
def launch_firefox(home_directory, **environment):
    """Yield a driver for Firefox, which saves downloads in `home_directory`."""
    options = webdriver.FirefoxOptions()
    options.binary_location = find_executable("firefox-esr")
    options.add_argument("--kiosk")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(home_directory))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    env = os.environ | {"HOME": str(home_directory)} | environment
    service = webdriver.FirefoxService(find_executable("geckodriver"), env=env)
    with webdriver.Firefox(options=options, service=service) as driver:
        yield BrowserDriver(driver)


@contextmanager
def launch_webkit(home_directory):
    """Yield a driver for WebKitGTK, which saves downloads in `home_directory`."""
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(
        next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"))
    )
    options.add_argument("--automation")
    env = os.environ | {"HOME": str(home_directory)}
    service = webdriver.WebKitGTKService(find_executable("WebKitWebDriver"), env=env)
    with webdriver.WebKitGTK(options=options, service=service) as driver:
        yield BrowserDriver(driver)
