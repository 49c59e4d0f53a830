"""The report, as a person uses it. ROOST names the command."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from chromium import Chromium

HERE = Path(__file__).resolve().parent


def setUpModule():
    global browser, folder
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    browser = Chromium()
    unittest.addModuleCleanup(browser.close)


def cell(row, column, section="scores"):
    return f"#{section} tbody tr:nth-child({row}) td:nth-of-type({column})"


def row_names():
    return browser.value("[...document.querySelectorAll('#scores tbody th')].map((th) => th.firstChild.data)")


def focused():
    return browser.value("document.activeElement.textContent")


def luminance(selector, style):
    colour = browser.value(f"getComputedStyle(document.querySelector('{selector}')).{style}")
    red, green, blue = (((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour)[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


class Page(unittest.TestCase):
    """Each test gets the report on `source` afresh, and fails if the page logs an error or asks for anything."""

    @classmethod
    def setUpClass(cls):
        cls.page = Path(folder.name, cls.source + ".html")
        subprocess.run([os.environ["ROOST"], "report", "-o", cls.page, HERE / cls.source], check=True)

    def setUp(self):
        browser.open(self.page)

    def tearDown(self):
        self.assertEqual([], browser.seen("Runtime.exceptionThrown") + browser.seen("Log.entryAdded"))
        requested = [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")]
        self.assertEqual([self.page.as_uri()], requested)


class Shop(Page):
    source = "shop.lua"

    def test_nodes_show_their_resources_and_what_changes(self):
        on_ash = browser.texts("#nodes .card:first-child .chips button")
        self.assertEqual(["backup moves from cedar", "★ db", "db-ip"], on_ash)
        browser.click("#nodes .chips button")
        self.assertIn("migration-threshold", browser.texts("#details")[0])

    def test_scores_and_places_are_text_not_only_colour(self):
        self.assertEqual(["fence", "db", "db-ip", "site-ip", "web", "backup"], row_names())
        self.assertEqual(["● 20", "−50", "−∞"], browser.texts("#scores tbody tr:last-child td"))

    def test_a_click_on_a_cell_opens_its_causes(self):
        browser.click(cell(6, 3))
        self.assertEqual(["backup on cedar"], browser.texts("#details h2"))
        self.assertEqual(
            ["resource-stickiness", "+100", "100", "migration-threshold of backup", "−∞", "−∞"],
            browser.texts("#details tbody td"),
        )

    def test_what_a_member_brings_in_leads_to_its_own_cell(self):
        browser.click(cell(4, 2))
        browser.click("#details .link")
        self.assertEqual(["web on beech"], browser.texts("#details h2"))

    def test_the_keyboard_reaches_a_cell_and_comes_back_to_it(self):
        browser.press("/", *"backup", "Tab", "Tab")
        for _ in range(10):
            if browser.value("document.activeElement.tagName") != "TD":
                browser.press("Tab")
        browser.press("ArrowRight", "Enter")
        self.assertEqual(["backup on beech"], browser.texts("#details:not([hidden]) h2"))
        browser.press("Escape")
        self.assertEqual(([], "−50"), (browser.texts("#details:not([hidden])"), focused()))
        browser.press("End")
        self.assertEqual("−∞", focused())

    def test_search_finds_resources_groups_constraints_and_nodes(self):
        for query, names in (("WEB", ["web"]), ("site", ["site-ip", "web"]), ("cli-ban", ["db-ip"]), ("zzz", [])):
            browser.press("/", *query, "Tab")
            self.assertEqual(names, row_names())
        self.assertEqual(["Nothing matches."], browser.texts("#findings .content"))
        browser.press("/", *"beech")
        self.assertEqual(["Resource", "beech"], browser.texts("#scores thead th"))

    def test_the_graph_runs_from_what_is_needed_to_what_needs_it(self):
        self.assertEqual(["db-clone", "db-ip", "site", "backup"], browser.value("""
            [...document.querySelectorAll("#graph .vertex")]
                .sort((a, b) => a.getBBox().x - b.getBBox().x).map((box) => box.firstChild.textContent)"""))
        self.assertEqual(4, len(browser.texts("#graph .drawings .edge")))
        browser.value("document.querySelector('#graph .vertex').focus()")
        browser.press("Enter")
        self.assertIn("db-ip must run with db-clone (Promoted)", browser.texts("#details")[0])

    def test_the_matrix_says_what_a_failure_loses_and_why(self):
        self.assertTrue(browser.texts("#sweep tbody th")[0].startswith("ash"))
        marks = dict(zip(browser.texts("#sweep thead th")[1:], browser.texts("#sweep tbody tr:first-child td")))
        self.assertEqual({"db-ip": "✕", "site-ip": "✕", "web": "✕", "db": "↻", "backup": "↻", "fence": ""}, marks)
        browser.click("#sweep td.lost")
        self.assertIn("cli-ban-db-ip-on-beech", browser.texts("#details")[0])

    def test_findings_name_their_level(self):
        self.assertIn("▲ Warning a manual move or ban has left db-ip banned from beech", browser.texts("#findings h3"))

    def test_dark_mode_follows_the_system_and_the_button(self):
        self.assertGreater(luminance("body", "backgroundColor"), 0.8)
        browser.open(self.page, "dark")
        self.assertLess(luminance("body", "backgroundColor"), 0.05)
        browser.click("#theme")
        self.assertGreater(luminance("body", "backgroundColor"), 0.8)

    def test_text_has_contrast_in_both_modes(self):
        for scheme in ("light", "dark"):
            browser.open(self.page, scheme)
            for selector in ("h1", ".quiet", ".good", ".warning", ".note"):
                low, high = sorted((luminance(selector, "color"), luminance("body", "backgroundColor")))
                self.assertGreater((high + 0.05) / (low + 0.05), 4.5, (scheme, selector))

    def test_a_phone_need_not_scroll_sideways(self):
        browser.open(self.page, width=380)
        self.assertLessEqual(browser.value("document.documentElement.scrollWidth"), 380)


class Markup(Page):
    source = "markup.xml"

    def test_names_stay_text_everywhere(self):
        self.assertEqual(["<script>", "</script><!--"], row_names())
        self.assertEqual(["Resource", "\"&amp;'", "<img src=x>"], browser.texts("#scores thead th"))
        self.assertEqual(["</title><i>@DATA@"], browser.texts("h1"))
        for selector in ("#nodes .chips button", "#graph .vertex", "#sweep td.lost", cell(1, 2)):
            browser.click(selector)
            self.assertIn("<script>", browser.texts("#details")[0])
            self.assertEqual([], browser.texts("i, img, main script, aside script"))
        browser.press("/", *"<script>")
        self.assertEqual(["<script>"], row_names())


class Large(Page):
    source = "large.lua"

    def test_only_a_part_is_built_at_first(self):
        self.assertLess(browser.value("document.querySelectorAll('*').length"), 8000)
        self.assertEqual(33, len(browser.texts("#scores thead th")))

    def test_more_rows_come_by_button_and_by_key(self):
        at_first = len(row_names())
        browser.click("#scores .more")
        after_click = len(row_names())
        self.assertLess(at_first, after_click)
        browser.click(cell(1, 1))
        browser.press("Escape", *["PageDown"] * 10, "Enter")
        self.assertEqual(["vm0201 on node01"], browser.texts("#details h2"))

    def test_search_reaches_the_last_resource_in_every_section(self):
        browser.press("/", *"vm1000")
        self.assertEqual(["vm1000"], row_names())
        self.assertEqual(["vm1000"], browser.texts("#nodes .chips button") + browser.texts("#nodes .idle"))
        self.assertEqual(["vm1000"], browser.texts("#graph .match title"))


if __name__ == "__main__":
    unittest.main()
