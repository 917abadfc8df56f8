"""Drives the web page in headless Chromium, through ChromeDriver."""
import json
import os
import shutil
from urllib.parse import urlencode

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.common.exceptions import TimeoutException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

PATIENCE_SECONDS = 180
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--hide-scrollbars", "--disable-smooth-scrolling",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    raise FileNotFoundError(f"{names[0]} is not on PATH")


class Browser:
    """One tab. Elements are named by CSS selectors."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium", "chromium-browser")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs",
                               {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(program("chromedriver")),
                                       options=options)
        self.driver.set_script_timeout(PATIENCE_SECONDS)
        self.resize(1280, 800)

    def close(self):
        self.driver.quit()

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1,
            "mobile": False})

    def prefer(self, scheme):
        """Make the system's theme light or dark."""
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def visit(self, url):
        """Load a page afresh, even if only its fragment is new."""
        self.driver.get("about:blank")
        self.driver.get(url)

    def open(self, server, view, state=None):
        self.visit(f"{server}/#/{view}?{urlencode(state or {})}")
        self.settle()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, condition, what):
        wait = WebDriverWait(self.driver, PATIENCE_SECONDS, 0.05,
                             [StaleElementReferenceException])
        try:
            return wait.until(lambda _: condition())
        except TimeoutException:
            raise AssertionError(f"{what} never came:\n{self.text()}") from None

    def settle(self):
        """Wait until the view that the address names has all its answers."""
        self.until(lambda: self.run("""
            const shown = document.querySelector("#views [aria-current]");
            return document.querySelector("main h1, main h2") &&
              (!shown || (location.hash || "#/fleet").startsWith(shown.hash)) &&
              !document.querySelector("[aria-busy]")"""), "the view")

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.until(lambda: self.all(selector), selector)[0]

    def texts(self, selector):
        """The visible text of each match, on one line."""
        return [" ".join(text.split()) for text in self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map((each) => each.innerText ?? each.textContent)", selector)]

    def text(self, selector="body"):
        return " ".join(self.texts(selector))

    def click(self, label):
        """Click the first link, button or summary with this text."""
        self.driver.find_element(By.XPATH, "//*[self::a or self::button or "
                                 f"self::summary][normalize-space()='{label}']").click()
        self.settle()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    @property
    def focused(self):
        return self.driver.switch_to.active_element

    def complaints(self):
        """What the console has shown since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """The URLs that pages have asked for since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
