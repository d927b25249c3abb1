"""Starts Chromium and Firefox where they are installed, and drives the report in them."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

import gitfault

WIDTH, HEIGHT = 1280, 800
RECORD_PROBLEMS = """
    window.problems = [];
    addEventListener("error", (event) => problems.push(event.message));
    addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));
"""


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = installed("chromium", "chromium-browser", "google-chrome")
    for argument in ("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"):
        options.add_argument(argument)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(options, webdriver.ChromeService(installed("chromedriver")))


def start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox", "firefox-esr")
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver")))


@pytest.fixture(scope="module", params=[start_chromium, start_firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        driver.downloads = downloads
        driver.set_window_size(WIDTH, HEIGHT)
        toolbars = HEIGHT - driver.execute_script("return innerHeight")
        driver.set_window_size(WIDTH, HEIGHT + toolbars)
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    page = Page(browser, tmp_path / "report.html")
    yield page
    # An error of the script shows here, and so does any attempt to load something, which the page's policy refuses.
    assert page.run("return window.problems ?? []") == []
    if browser.name != "firefox":  # Firefox does not give out its log.
        assert browser.get_log("browser") == []


class Page:
    def __init__(self, browser, file):
        self.browser, self.file = browser, file

    def open(self, report, view=""):
        self.file.write_text(gitfault.report_html(report), "utf-8")
        self.visit(self.file.as_uri() + view)

    def visit(self, address):
        self.browser.get("about:blank")
        self.browser.get(address)
        self.run(RECORD_PROBLEMS)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map((found) => {expression})"
        return self.run(script, selector)

    def texts(self, selector):
        return self.each(selector, "found.textContent")

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def type_over(self, selector, text):
        self.run("arguments[0].focus(); arguments[0].select()", self.find(selector))
        self.press(text)

    def wait_for(self, condition):
        return WebDriverWait(self.browser, 60, poll_frequency=0.05).until(lambda _: condition())

    @property
    def names(self):
        return self.texts("#methods .name")

    @property
    def focused(self):
        return self.browser.switch_to.active_element
