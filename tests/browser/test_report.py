"""The report, as a person uses it."""

import re

from page import Page, browser, cell, each, row_names, search


def focused():
    return browser.value("document.activeElement.textContent")


def is_focus_in_sight():
    """Whether nothing covers the focused element, at its top left and in its middle."""
    return browser.value("""{
        const box = document.activeElement.getBoundingClientRect();
        [[box.x + 3, box.y + 3], [box.x + box.width / 2, box.y + box.height / 2]]
            .every(([x, y]) => document.activeElement.contains(document.elementFromPoint(x, y)));
    }""")


def go_back():
    browser.value("new Promise((done) => { addEventListener('popstate', () => done()); history.back(); })")


def luminance(selector, style):
    colour = browser.value(f"getComputedStyle(document.querySelector('{selector}')).{style}")
    red, green, blue = (((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour)[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


class Shop(Page):
    source = "shop.lua"

    def test_nodes_show_their_resources_and_what_changes(self):
        on_ash = browser.texts("#nodes .card:first-child .chips button")
        self.assertEqual(["backup moves from cedar, fail count 3 on cedar", "★ db", "db-ip"], on_ash)
        browser.click("#nodes .chips button")
        self.assertIn("migration-threshold", browser.texts("#details")[0])

    def test_scores_and_places_are_text_not_only_colour(self):
        self.assertEqual(["fence", "db", "db-clone", "db-ip", "site-ip", "web", "backup"], row_names())
        self.assertEqual(["● 20", "−50", "−∞"], browser.texts("#scores tbody tr:last-child td"))

    def test_a_click_on_a_cell_opens_its_causes(self):
        browser.click(cell(7, 3))
        self.assertEqual(["backup on cedar"], browser.texts("#details h2"))
        self.assertEqual(
            ["resource-stickiness", "+100", "100", "migration-threshold of backup", "−∞", "−∞"],
            browser.texts("#details tbody td"),
        )

    def test_what_a_member_brings_in_leads_to_its_own_cell(self):
        browser.click(cell(5, 2))
        browser.click("#details .link")
        self.assertEqual(["web on beech"], browser.texts("#details h2"))

    def test_the_keyboard_reaches_a_cell_and_comes_back_to_it(self):
        browser.press("/", *"backup", "Tab", "Tab")
        for _ in range(12):
            if not browser.value("document.activeElement.matches('#scores td')"):
                browser.press("Tab")
        browser.press("ArrowRight", "Enter")
        self.assertEqual(["backup on beech"], browser.texts("#details:not([hidden]) h2"))
        browser.press("Escape")
        self.assertEqual(([], "−50"), (browser.texts("#details:not([hidden])"), focused()))
        browser.press("End")
        self.assertEqual("−∞", focused())

    def test_search_finds_resources_groups_constraints_and_nodes(self):
        for query, names in (("WEB", ["web"]), ("site", ["site-ip", "web"]), ("cli-ban", ["db-ip"]), ("zzz", [])):
            search(query)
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
        self.assertEqual({"db-ip": "✕", "site-ip": "✕", "web": "✕", "db": "★", "backup": "↻", "fence": ""}, marks)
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

    def test_the_panel_leaves_no_entry_in_the_history_once_it_is_closed(self):
        browser.click(cell(1, 1))
        browser.value("""new Promise((done) => {
            addEventListener("popstate", () => done());
            document.querySelector("#details button").click();
        })""")
        history = browser.call("Page.getNavigationHistory")
        self.assertEqual(len(history["entries"]) - 2, history["currentIndex"])


class Estate(Page):
    source = "estate.lua"
    events = ("--standby", "pg01")

    def test_a_resource_has_all_its_constraints_and_the_search_finds_each(self):
        search("licence")
        self.assertEqual(["db-ip"], row_names())
        browser.click("#nodes .chips button")
        self.assertLessEqual(
            {"east-only", "home", "licence", "colocation-db-ip-db-clone", "order-db-ip-shop10"},
            set(browser.texts("#details .constraints code")),
        )
        search("east-only")
        self.assertRegex(browser.texts("#graph .constraints p")[0], "db-ip gets -INFINITY on .*pg04.*rack ne east")

    def test_the_search_finds_a_node_whose_name_is_part_of_a_resources(self):
        search("pg03")
        self.assertEqual(["pg03online", "pg04online"], browser.texts("#nodes .cards h3"))
        self.assertLessEqual({"shoot-pg03", "shoot-pg02", "ping"}, set(row_names()))

    def test_the_keyboard_reads_the_time_line(self):
        search("db-ip")
        browser.value("document.querySelector('#transition td[tabindex]').focus()")
        browser.press("Enter")
        self.assertRegex(browser.texts("#details")[0], r"Outage of db-ip.*at most .*stop db-ip 20s \+")
        browser.press("Escape", "Control+End", "Enter")
        self.assertRegex(browser.texts("#details")[0], "start db-ip on pg02.*It waits for: ")

    def test_on_a_phone_nothing_is_cut_or_scrolls_the_page_sideways(self):
        browser.open(self.page, width=390)
        self.assertLessEqual(browser.value("document.documentElement.scrollWidth"), 390)
        self.assertEqual([], browser.value("""[...document.querySelectorAll("th, th div, .chips button, .lanes td")]
            .filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.textContent)"""))
        self.assertLess(browser.value("document.querySelector('.lanes').getBoundingClientRect().right"), 390)
        self.assertIn("exporter-of-the-production-database-for-the-monitoring", browser.texts("#graph text"))

    def test_on_a_phone_the_focus_stays_in_sight_and_back_closes_the_panel(self):
        browser.open(self.page, width=390, height=700)
        browser.click(cell(1, 1))
        for _ in range(4):
            browser.press("Shift+Tab")
            self.assertFalse(browser.value("document.activeElement.matches('main *, header *')"))
        go_back()
        self.assertEqual([], browser.texts("#details:not([hidden])"))
        for key in ("Control+End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "PageUp", "Home", "Control+Home"):
            browser.press(key)
            self.assertTrue(browser.value("document.activeElement.matches('#scores td')"), key)
            self.assertTrue(is_focus_in_sight(), key)

    def test_a_printed_page_has_the_reasons_and_whole_lists(self):
        browser.open(self.page, width=720)  # A4, less margins
        browser.call("Page.printToPDF")
        browser.call("Emulation.setEmulatedMedia", media="print")
        printed = browser.value("document.body.innerText")
        for line in self.answer("explain", "--brief", "db-ip")["answer"]:
            self.assertIn(line.strip(), printed)
        self.assertIn("order-db-ip-shop10", printed)
        self.assertEqual([], browser.texts("main .more:not([hidden])"))
        self.assertLessEqual(max(each(".grid", "it.getBoundingClientRect().right")), 720)


class Idle(Page):
    source = "shop.lua"
    events = ("--option", "stop-all-resources=true", "--then")

    def test_a_sweep_with_nothing_to_test_is_no_pass(self):
        self.assertEqual([], browser.texts("#sweep .good"))
        self.assertIn("nothing could be tested", browser.texts("#sweep .verdict")[0])
        self.assertIn("Not passed", browser.texts("#totals b"))


class Disabled(Page):
    source = "markup.xml"
    events = ("--disable", "<script>", "--disable", "</script><!--")

    def test_a_sweep_that_loses_nothing_as_nothing_runs_is_no_pass(self):
        self.assertEqual(["? Not shown to be safe."], browser.texts("#sweep .verdict b"))
        self.assertIn("Unproven", browser.texts("#totals b"))


class Markup(Page):
    source = "markup.xml"

    def test_names_stay_text_everywhere(self):
        self.assertEqual(["<script>", "</script><!--"], row_names())
        self.assertEqual(["Resource", "\"&amp;'", "<img src=x>"], browser.texts("#scores thead th"))
        self.assertEqual(["</title><i>@DATA@ x"], browser.texts("h1"))  # the space was a right-to-left override
        self.assertIn("last written <i>today", browser.texts("#about")[0])
        for selector in ("#nodes .chips button", "#graph .vertex", "#sweep td.lost", "#transition td", cell(1, 2)):
            browser.click(selector)
            self.assertIn("script>", browser.texts("#details")[0])
            self.assertEqual([], browser.texts("i, img, main script, aside script"))
        browser.press("/", *"<script>")
        self.assertEqual(["<script>"], row_names())


class Large(Page):
    source = "large.lua"

    def test_only_a_part_is_built_at_first(self):
        self.assertLess(browser.value("document.querySelectorAll('*').length"), 8000)
        self.assertEqual(33, len(browser.texts("#scores thead th")))

    def test_on_paper_all_the_nodes_fit(self):
        browser.open(self.page, width=720)
        browser.call("Emulation.setEmulatedMedia", media="print")
        self.assertLessEqual(max(each(".grid", "it.getBoundingClientRect().right")), 720)

    def test_more_rows_come_by_button_and_by_key(self):
        at_first = len(row_names())
        browser.click("#scores .more")
        after_click = len(row_names())
        self.assertLess(at_first, after_click)
        browser.click(cell(1, 1))
        browser.press("Escape", *["PageDown"] * 10, "Enter")
        self.assertEqual(["vm0201 on node01"], browser.texts("#details h2"))

    def test_control_and_end_reach_the_last_cell_without_building_all_before_it(self):
        browser.click(cell(1, 1))
        browser.press("Escape", "Control+End", "Enter")
        self.assertEqual(["vm1000 on node32"], browser.texts("#details h2"))
        self.assertLess(len(row_names()), 200)
        browser.press("Escape", *["PageUp"] * 5, "Enter")
        self.assertEqual(["vm0900 on node32"], browser.texts("#details h2"))
        browser.press("Escape", "Control+Home", "Enter")
        self.assertEqual(["vm0001 on node01"], browser.texts("#details h2"))

    def test_search_reaches_the_last_resource_in_every_section(self):
        browser.press("/", *"vm1000")
        self.assertEqual(["vm1000"], row_names())
        self.assertEqual(["vm1000"], browser.texts("#nodes .chips button"))
        self.assertEqual(["vm1000"], browser.texts("#graph .match title"))
