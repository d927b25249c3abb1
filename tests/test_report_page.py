"""The report in real browsers. Most tests share one report, and vary it without running gitfault again."""

import csv
import sys
from dataclasses import replace
from datetime import date

import pytest
from bazaar import bazaar as bazaar
from browsers import HEIGHT
from browsers import browser as browser
from browsers import page as page
from builder import SOURCES, java
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from shop import calm

import gitfault
from gitfault.auditing.reading import Reading
from gitfault.backtesting.results import Verdict
from gitfault.git.commits import FileChange
from gitfault.output.verdict import conclusion
from gitfault.review.hosting import hosting_site
from gitfault.unfixed_copies.findings import UnfixedCopy

MARKUP = "<img src=x onerror=alert(1)><a href=#link>{{7*7}}{path}&amp;"
WEB = "web/src/main/java/shop"
OPEN_RANKS = "#methods tbody:has(.details) .rank"


@pytest.fixture
def project(request, built_once):
    """The bazaar with a second module, in which a class is named like the package of all the code."""
    if "reported" not in built_once:
        repo = request.getfixturevalue("bazaar")
        long_method = "void openEveryStallOfTheBazaarInTheMorning(int hour) {\n" + "open(hour++);\n" * 150 + "}"
        members = f"Shop(int size) {{ this.size = size; }}\n{calm('Shop', 2)}"
        repo.commit("Add the web shop", {f"{WEB}/Shop.java": java("Shop", members)})
        repo.commit("Add a workshop", {f"{WEB}/Workshop.java": java("Workshop", long_method)})
        gitfault.mark_reviewed(repo.root, ["StallA.price"])
        repo.git("remote", "add", "origin", "https://user:secret@github.com/org/bazaar.git")
        built_once["reported"] = repo
    return built_once["reported"]


@pytest.fixture
def report(project, built_once):
    if "report" not in built_once:
        built_once["report"] = gitfault.report(project.root, jobs=1)
    return built_once["report"]


def test_the_list_agrees_with_rank_at_any_budget_and_open_rows_stay_open(project, report, page):
    page.open(report)
    page.find("#toggle-2").click()
    for keys, budget in (("", "5%"), (Keys.LEFT * 5, "2.5%"), (Keys.END, "100%")):
        page.find("#slider").send_keys(keys)
        ranking = gitfault.rank(project.root, budget=budget)
        count, first = len(ranking.methods), ranking.methods[:25]

        assert page.texts("#promise") == [
            f"The top {count} methods are likely to hold {ranking.expected_share:.0%} of next year's bug fixes."
        ]
        assert page.texts(".place") == [f"{method.path}:{method.line}" for method in first]
        assert page.texts(".why") == ["; ".join(method.reasons) for method in first]
        assert page.texts("#too-long .name") == [method.short_name for method in ranking.too_long]
        assert page.texts(OPEN_RANKS) == ["2"]
    page.find("#all").click()
    assert len(page.names) == count

    page.type_over("#percent", "5")
    assert page.texts("#too-long .name")[0] == "Workshop.openEveryStallOfTheBazaarInTheMorning"


def test_each_verdict_is_on_the_first_screen_with_the_first_methods(report, page):
    headings = set()
    untested = replace(report.backtest, verdict=Verdict.TOO_THIN, releases=(), rules={}, rival=None, fixes=0)
    for backtest in (*(replace(report.backtest, verdict=verdict) for verdict in Verdict), untested):
        page.open(replace(report, backtest=backtest))
        headings.update(page.texts("#verdict h2"))

        assert page.texts("#verdict .conclusion") == [conclusion(backtest)]
        assert max(page.each("#verdict, [data-rank='4']", "found.getBoundingClientRect().bottom")) < HEIGHT
        assert len(page.texts("#curves polyline")) == len(backtest.rules)
        assert any(page.texts("#budget-proven")) == (backtest.verdict is not Verdict.TOO_THIN)
    assert len(headings) == len(Verdict)


def test_methods_paths_and_commits_link_to_the_hosting_site(report, page):
    position = next(position for position, fixes in enumerate(report.fixes) if fixes)
    method, fix, row = report.methods[position], report.fixes[position][0], f"[data-rank='{position + 1}']"
    file, first, last = f"{report.commit}/{method.path}", method.start_line, method.end_line
    for site, code, commit in (
        ("https://github.com/org/shop", f"/blob/{file}#L{first}-L{last}", "/commit/"),
        ("https://gitlab.com/org/shop", f"/-/blob/{file}#L{first}-{last}", "/-/commit/"),
        ("https://bitbucket.org/org/shop", f"/src/{file}#lines-{first}:{last}", "/commits/"),
    ):
        page.open(replace(report, site=hosting_site([site])), f"#open={position + 1}")
        assert page.each(f"{row} a", "found.href")[:3] == [site + code, site + code, site + commit + fix.commit]

    page.open(replace(report, uncommitted=(FileChange(method.path, "old", "new"),)))
    assert page.each(f"{row} .name", "found.href") == [f"https://github.com/org/bazaar/blob/{file}"]
    page.open(replace(report, site=None))
    assert page.each("a:not([href^='#'])", "found.href") == []


def test_the_address_a_reload_and_back_bring_the_same_view(report, page):
    def seen():
        return page.each("input, select", "found.value"), page.names, page.texts(f"{OPEN_RANKS}, [aria-sort], #promise")

    page.open(report)
    at_first = seen()
    page.type_over("#percent", "12.5")
    with_budget = seen()
    page.find("#search").send_keys("price")
    page.find(".toggle").click()
    page.find("nav [href='#trend']").click()
    with_search, address = seen(), page.browser.current_url
    assert at_first != with_budget != with_search

    page.browser.refresh()
    assert seen() == with_search
    page.browser.get("about:blank")
    for earlier in (with_search, with_budget, at_first):
        page.browser.back()
        page.wait_for(lambda earlier=earlier: seen() == earlier)
    page.visit(address)
    assert seen() == with_search
    page.visit(f"{page.file.as_uri()}#budget=-1&order=constructor&part=none&area=x&rows=0.5&open=x%")
    assert seen() == at_first


def test_copy_and_csv_hold_the_whole_list_and_no_formula(report, page):
    hostile = replace(report.methods[0], path='=cmd|"x"/[A](b).java', reasons=("+1", '=2, "größe"'))
    page.open(replace(report, methods=(hostile, *report.methods[1:])), "#budget=100")
    page.find("#csv").click()
    file = page.browser.downloads / "bazaar-review.csv"
    page.wait_for(lambda: file.exists() and file.stat().st_size)
    rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))

    assert [row["path"] for row in rows[1:]] == [method.path for method in report.methods[1:]]
    assert (rows[0]["path"], rows[0]["reasons"]) == ("'" + hostile.path, "'+1;' =2, \"größe\"")

    page.find("#search").send_keys("Shop::new")
    page.find("#copy").click()
    page.run("document.body.appendChild(document.createElement('textarea')).focus()")
    modifier = Keys.COMMAND if sys.platform == "darwin" else Keys.CONTROL
    ActionChains(page.browser).key_down(modifier).send_keys("v").key_up(modifier).perform()
    (line,) = page.wait_for(lambda: page.focused.get_property("value")).splitlines()
    assert line.startswith("- [ ] [Shop::new(int)](https://github.com/org/bazaar/blob/")


def test_a_search_puts_name_matches_first(report, page):
    page.open(report)
    page.find("#search").send_keys("Shop")
    assert [name[:4] for name in page.names[:4]] == ["Shop", "Shop", "Shop", "Work"]
    assert page.texts("#methods tbody")[4].startswith("Matches in the path")

    for query in ("Shop::new", "shop.Shop#<init>", "Shop.Shop(int)"):
        page.type_over("#search", query)
        assert page.names == ["Shop::new"]
    page.type_over("#search", "nowhere")
    assert page.texts("#shown") == ["0 methods found for “nowhere”."]


def test_the_keyboard_reaches_the_map_and_a_chosen_package_stays(report, page):
    page.open(report)
    page.find("[data-order=name] button").send_keys(Keys.ENTER, Keys.ENTER)
    assert (page.focused.text, page.names) == ("Method", sorted(page.names, key=str.lower, reverse=True))
    page.find("#toggle-1").send_keys(Keys.ENTER)
    assert (page.focused.get_attribute("id"), page.texts(OPEN_RANKS)) == ("toggle-1", ["1"])

    page.find("nav [href='#map']").send_keys(Keys.ENTER)
    page.press(Keys.TAB, Keys.TAB, Keys.END, Keys.ENTER)
    assert page.focused.get_attribute("aria-pressed") == "true"
    tile_sizes = page.each("#tiles button", "found.style.cssText")
    Select(page.find("#area")).select_by_value("statements")

    assert page.each("#tiles button", "found.style.cssText") != tile_sizes
    assert page.each("#tiles [aria-pressed=true], #part", "found.value") == ["web:shop", "web:shop"]
    assert {place.rpartition("/")[0] for place in page.texts(".place")} == {WEB}


def test_a_dark_phone_shows_whole_names(report, page):
    page.open(report)
    frame = page.file.with_name("phone.html")  # A window can't be made this narrow, but a frame can.
    style = "width: 390px; height: 700px; color-scheme: dark"
    frame.write_text(f'<link rel="icon" href="data:,"><iframe src="report.html#search=shop&open=1" style="{style}">')
    page.visit(frame.as_uri())
    page.browser.switch_to.frame(0)
    red, *_ = page.each("html", "getComputedStyle(found).backgroundColor.match(/\\d+/g).map(Number)")[0]

    assert red < 40
    assert "Workshop.openEveryStallOfTheBazaarInTheMorning" in page.names
    assert (
        max(page.each("html", "found.scrollWidth") + page.each("td", "found.getBoundingClientRect().right")[:99]) <= 390
    )


def test_printing_shows_the_whole_list(report, page):
    page.open(report, "#budget=30")
    count = int(page.texts("#budget-methods")[0].split()[0])
    page.run("addEventListener('beforeprint', () => window.printed = document.querySelectorAll('.figures').length)")
    page.browser.print_page()

    assert page.run("return printed") == count > 25 == len(page.names)


def test_a_models_opinion_and_an_unfixed_copy_are_in_their_row_as_text(report, page):
    first, second, *others = report.methods
    copy = UnfixedCopy(first, 6, (), 0.7, "added guard", "f" * 40, MARKUP, date(2024, 5, 6), second, (), ())
    first = replace(first, reading=Reading(70, MARKUP, 5), unfixed=(copy,))
    page.open(replace(report, methods=(first, second, *others)), "#open=1")

    assert page.texts(".badge") == ["A model suspects a fault", "Unfixed copy"]
    assert page.texts(".suspected > *")[:2] == ["A language model's opinion, which may be wrong", f"Line 5: {MARKUP}"]
    assert page.texts(".unfixed .subject") == [MARKUP]
    assert [url[-6:] for url in page.each(".finding a", "found.href")] == ["#L5-L5", "#L6-L6", "ffffff"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
def test_five_methods_are_all_listed_and_hostile_texts_stay_text(repo, page):
    module, subject = f"{MARKUP}</script>", f"Fix the crash </script><!--<script>{MARKUP}"
    path = f"{module}/{SOURCES}/Caf\udce9\u202e.java"
    repo.commit("Open the shop", {path: java("Café", "int größe() { return 1; }")}, Cart=calm("Cart", 4))
    repo.commit("Count from one", Cart=calm("Cart", 4).replace("a + 0", "a + 1"), days=200)
    repo.git("tag", "<img>")
    repo.git("config", "fault.releaseTags", "<*")
    repo.commit(subject, {path: java("Café", "int größe() { return 2; }")})
    repo.git("remote", "add", "origin", "git@github.com:org/<img src=x>.git")
    page.open(gitfault.report(repo.root, jobs=1))
    for keys in ("", Keys.HOME):
        page.find("#slider").send_keys(keys)
        assert len(page.names) == 5

    page.find("#search").send_keys("größe")
    page.find(".toggle").click()
    assert page.texts(".place") == [f"{module}/{SOURCES}/Caf\\xe9\\u202e.java:4"]
    assert page.each(".name", "found.href")[0].endswith("/Caf%E9%E2%80%AE.java#L4-L4")
    assert page.texts(".subject") == [subject]
    assert page.browser.title.startswith("<img src=x>")
    assert module in page.texts("#trend .legend li")
    assert "<img>" in page.texts("#trend tbody th")
    assert page.texts("img, [href='#link']") == []


def test_a_finished_review_says_so(report, page):
    page.open(replace(report, methods=(), budgets_needed=(), fixes=()))

    assert (page.texts("#promise"), page.names) == (["Every method has been reviewed."], [])


def test_fifty_thousand_methods_make_no_more_rows_than_a_few(report, page):
    first, count = replace(report.methods[0], reasons=()), 50_000
    methods = [
        replace(first, path=f"m{n % 40}/src/p{n % 400}/C{n % 5000}.java", class_name=f"p{n % 400}.C{n % 5000}")
        for n in range(count)
    ]
    budget = replace(report.budget, statements=count, total_statements=count * first.statements)
    large = replace(report, methods=methods, budgets_needed=[*range(count)], fixes=[()] * count, budget=budget)
    page.open(large, "#budget=100&order=name")

    assert (len(page.names), page.texts("#shown")) == (25, ["50,000 methods within the budget."])
    page.find("#search").send_keys("C4999.")
    assert page.names == [f"C4999.{first.name}"] * 10
