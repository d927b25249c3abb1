"""The report, as text and in a real browser."""

import shutil
import sys
from dataclasses import replace

import pytest
from bazaar import bazaar as bazaar
from builder import java
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from shop import cart

import gitfault
from gitfault.review.anonymity import Anonymiser

MARKUP = "<img src=x onerror=alert(1)><a href=#link>{{7*7}}%{x}&amp;"


@pytest.fixture(scope="module")
def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for argument in ("--headless", "--no-sandbox", "--window-size=1300,1000"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, file):
        self.browser.get(file.as_uri())
        WebDriverWait(self.browser, 60).until(lambda _: self.texts("#treemap .slice"))

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return self.browser.execute_script(script, selector)

    def click_tile(self, label):
        """Send the event itself, as the page may still be scrolling."""
        tile = self.browser.find_element("xpath", f"//*[starts-with(@data-unformatted, '{label}')]")
        self.browser.execute_script("arguments[0].dispatchEvent(new MouseEvent('click', {bubbles: true}))", tile)

    def wait_to_say(self, words):
        WebDriverWait(self.browser, 60).until(lambda _: words in self.texts("#shown")[0])

    @property
    def names(self):
        return self.texts("#methods strong")


@pytest.fixture
def page(chromium):
    yield Page(chromium)
    # An error of the script shows here, and so does any attempt to load something, which the page's policy refuses.
    assert chromium.get_log("browser") == []


def written(repo, *words):
    done = repo.fault("report", *words)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    return repo.root / "gitfault-report.html"


def test_the_page_agrees_with_rank_and_the_backtest_at_any_budget(bazaar, page):
    page.open(written(bazaar))
    for keys, budget in (("", "5%"), (Keys.HOME + Keys.RIGHT * 12, "1.2%"), (Keys.END, "20%")):
        page.find("#slider").send_keys(keys)
        ranking = gitfault.rank(bazaar.root, budget=budget)

        assert page.texts("#budget-share, #budget-methods") == [budget, str(len(ranking.methods))]
        assert page.texts("#budget-expected") == [f"{ranking.expected_share:.0%}"]
        assert page.names == [method.short_name for method in ranking.methods[:20]]
        assert page.texts(".why") == ["; ".join(method.reasons) for method in ranking.methods[:20]]
    page.find("#more").click()
    assert len(page.names) == len(ranking.methods)
    assert page.texts(".conclusion") == [bazaar.fault_json("backtest", "--pushes", "0")["conclusion"]]
    assert len(page.texts("#curves .scatterlayer .js-line")) == 5
    assert page.texts("#calibration .point")


def test_the_list_can_be_searched_sorted_and_narrowed_by_the_map(shop, page):
    page.open(written(shop, "--budget", "100%"))
    page.find("[data-order=name]").click()
    assert page.names[:2] == ["Cart.cart0", "Cart.cart1"]
    page.find("[data-order=name]").click()
    assert page.names[0] == "Stock.stock9"

    page.find("#search").send_keys("shop.cart#TOTAL")
    page.find("#methods td button").click()
    assert page.names == ["Cart.total"]
    assert [fix[-6:] for fix in page.texts(".fixes li")] == [f"part {part}" for part in (5, 4, 3, 2, 1)]

    page.find("#search").send_keys(Keys.BACKSPACE * 15)
    Select(page.find("#area")).select_by_value("statements")
    for label, said, names in (("shop<br>", "37 methods in shop,", {"Stock", "Shelf"}), ("web", " in web,", {"Page"})):
        page.click_tile(label)
        page.wait_to_say(said)
        assert {name.partition(".")[0] for name in page.names} == names
    page.find("#everywhere").send_keys(Keys.ENTER)
    page.wait_to_say("49 methods within the budget.")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
def test_paths_tags_and_subjects_stay_text(bazaar, page):
    module, subject = f"{MARKUP}</script>", f"Fix the crash </script><!--<script>{MARKUP}"
    path = f"{module}/src/main/java/shop/Caf\udce9\u202e.java"
    bazaar.commit("Add it", {path: java("Café", "int größe() { return 1; }")})
    bazaar.commit(subject, {path: java("Café", "int größe() { return 2; }")})
    bazaar.git("tag", "<img>", "v1.9.0")
    bazaar.git("config", "fault.releaseTags", "<*")
    bazaar.root = bazaar.root.rename(bazaar.root.with_name(MARKUP))
    page.open(written(bazaar))
    page.find("#search").send_keys("größe")
    page.find("#methods td button").click()

    assert page.texts(".place") == [f"{module}/src/main/java/shop/Caf\\xe9\\u202e.java:4"]
    assert page.texts(".fixes li")[0].endswith(subject)
    assert page.browser.title.startswith(MARKUP)
    assert MARKUP in page.texts("#treemap text")
    assert page.texts("img, main a") == []


def test_a_hundred_thousand_methods_make_no_more_elements_than_a_few(shop, page, tmp_path):
    small = gitfault.report(shop.root)
    first, count = small.methods[0], 100_000
    methods = [
        replace(
            first, path=f"m{n % 40}/src/p{n % 800}/C{n // 10}.java", class_name=f"p{n % 800}.C{n // 10}", reasons=()
        )
        for n in range(count)
    ]
    budget = replace(small.budget, statements=count, total_statements=count * first.statements)
    large = replace(small, methods=methods, fixes=[()] * count, budget=budget, widest_budget=budget)
    (tmp_path / "large.html").write_text(gitfault.report_html(large), "utf-8")
    page.open(tmp_path / "large.html")

    assert len(page.names) == 20
    page.find("#search").send_keys("C9999.")
    assert page.names == ["C9999.total"] * 10


def test_no_author_is_named(shop):
    shop.git("commit", "--allow-empty", "-qm", "Join", "--author", "Second Author <second@example.org>")
    shop.commit("Fix the crash that second author saw, cc third@example.org", Cart=cart(9))
    html = shop.fault("report", "-o", "-").stdout

    assert "Fix the crash that" in html
    assert [word for word in ("Developer", "@example", "second author", str(shop.root.parent)) if word in html] == []


@pytest.mark.parametrize(
    ("subject", "shown"),
    [
        ("Fix the leak (Änne van Author via root)", "Fix the leak (… via …)"),
        ("Fix the leak. Thanks to Some Stranger for the test", "Fix the leak. Thanks to … for the test"),
        ("Fix @Nullable, seen by @some-one and <x.y@example.org>", "Fix @Nullable, seen by … and …"),
        ("Fix @since, after an idea by Some Q. Stranger. Closes #7", "Fix @since, after an idea by …. Closes #7"),
        ("Merge pull request #7 from someone/leak", "Merge pull request #7 from …/leak"),
        ("Fix the size reported by ByteBuffer in Root", "Fix the size reported by ByteBuffer in Root"),
        ("x" * 235 + " Änne van Author " + "y" * 9999, "x" * 235 + " … yy…"),
    ],
    ids=range(7),
)
def test_people_are_taken_out_of_subjects(subject, shown):
    assert Anonymiser(["Änne van Author <a@example.org>", "root <>", "a <a>"]).subject(subject) == shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs a symbolic link")
def test_the_default_file_is_not_written_through_a_link(shop, tmp_path):
    (tmp_path / "precious").write_text("mine")
    (shop.root / "gitfault-report.html").symlink_to(tmp_path / "precious")

    assert "too thin to tell" in written(shop).read_text("utf-8")
    assert (tmp_path / "precious").read_text() == "mine"


def test_reviewed_methods_are_left_out_and_uncommitted_ones_taken_in(shop):
    shop.write(Till="int open() { return 1; }")
    gitfault.mark_reviewed(shop.root, ["Cart.total"])
    result = gitfault.report(shop.root)
    names = {method.name for method in result.methods}

    assert (result.reviewed, result.with_uncommitted, "total" in names, "open" in names) == (1, True, False, True)
