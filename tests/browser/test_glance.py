"""What a reader takes from the page at a glance: it must not look well while the cluster is not."""

from page import Page, browser, cell, each, search, table

DB = "rsc_database_production_main"


def tile(caption):
    """The colour of the tile with this caption, and its lines."""
    tiles = each("#totals a", "[it.firstChild.className, ...[...it.children].map((line) => line.textContent)]")
    return next(found for found in tiles if caption in found[2])


def marks_of(failure):
    services, rows = table("sweep")
    return next(dict(zip(services, cells)) for name, _, cells in rows if name == failure)


def broken_words(selector):
    """The words that are split over two lines elsewhere than after a hyphen or an underscore."""
    return browser.value(f"""[...document.querySelectorAll("{selector}")].flatMap((it) => {{
        const [walker, broken] = [document.createTreeWalker(it, NodeFilter.SHOW_TEXT), []];
        while (walker.nextNode()) {{
            for (const word of walker.currentNode.data.matchAll(/[a-z0-9]+/gi)) {{
                const range = new Range();
                range.setStart(walker.currentNode, word.index);
                range.setEnd(walker.currentNode, word.index + word[0].length);
                if (range.getClientRects().length > 1) broken.push(word[0]);
            }}
        }}
        return broken;
    }})""")


class Pair(Page):
    source = "pair.lua"

    def test_the_tiles_tell_what_will_run_from_what_has_failed_and_is_down(self):
        self.assertEqual(
            ["error", "7 of 7", "resources and instances will run", "6 running now", "1 failed"], tile("will run")
        )
        self.assertEqual(["warning", "1", "outage", "at most 40s"], tile("outage"))
        self.assertIn("rsc_address_production_main failed, recovers", browser.texts("#nodes .chips .error"))

    def test_losing_the_primary_does_not_look_like_losing_the_standby(self):
        self.assertEqual(("★", "○"), (marks_of("east")[DB], marks_of("west")[DB]))
        browser.click("#sweep td[aria-label='taken over']")
        self.assertIn("it is promoted on west, in place of east", browser.texts("#details")[0])

    def test_the_page_has_the_time_for_which_the_input_was_planned(self):
        self.assertIn("planned for 2024-03-01 08:00:00 UTC", browser.texts("#about")[0])


class PairAfterACrash(Page):
    source = "pair.lua"
    events = ("--node-fail", "east")

    def test_a_node_that_is_to_be_fenced_colours_its_tile(self):
        self.assertEqual(["error", "1 of 2", "nodes online", "1 to be fenced"], tile("nodes"))
        self.assertIn("2 running now", tile("will run"))

    def test_no_score_on_that_node_looks_good(self):
        self.assertEqual("eastto be fenced", browser.texts("#scores thead th")[1])
        self.assertIn("1000", browser.texts("#scores td.closed"))
        self.assertEqual([], browser.texts("#scores td:nth-of-type(1):not(.closed)"))
        browser.click(cell(1, 1))
        self.assertIn("east is to be fenced, so nothing is put there", browser.texts("#details")[0])

    def test_a_fencing_has_its_time_once(self):
        lanes = each("#transition tbody tr", "[...it.cells].map((part) => part.textContent)")
        self.assertIn(["1. fence east (reboot)", "up to 1m"], lanes)

    def test_on_a_phone_bars_have_the_whole_width_and_names_break_between_their_words(self):
        browser.open(self.page, width=390)
        self.assertGreater(min(each("#transition .track", "it.offsetWidth")), 300)
        self.assertEqual([], broken_words("th"))

    def test_on_paper_tables_fit_and_have_the_type_of_the_text(self):
        browser.open(self.page, width=720)  # A4, less margins
        browser.call("Emulation.setEmulatedMedia", media="print")
        self.assertEqual(6, len(browser.texts("#sweep thead th")))
        self.assertLessEqual(max(each(".grid", "it.getBoundingClientRect().right")), 720)
        self.assertEqual({"11px"}, set(each("body, .grid td", "getComputedStyle(it).fontSize")))
        self.assertEqual([], broken_words("th"))


class PairInStandby(Page):
    source = "pair.lua"
    events = ("--standby", "west")
    options = ("--only", "resources")

    def test_a_node_in_standby_is_online(self):
        self.assertEqual(["warning", "2 of 2", "nodes online", "1 of them in standby"], tile("nodes"))

    def test_a_partial_sweep_says_so_in_its_tile_and_its_verdict(self):
        self.assertEqual(["resource failures would lose a service", "no node was made to fail"], tile("failures")[2:])
        self.assertEqual(["✓ Passed, for resources only."], browser.texts("#sweep .verdict b"))


class PairWithoutScores(Page):
    source = "pair.lua"
    events = ("--attribute", f"east:master-{DB}=-1", "--attribute", f"west:master-{DB}=-1")

    def test_the_tile_says_that_none_is_promoted(self):
        self.assertIn("none promoted in 1 clone", tile("will run"))
        self.assertRegex(" ".join(tile("outage")), r"^error .* \d for good")


class PairWithoutFencing(Page):
    source = "pair.lua"
    events = ("--option", "stonith-enabled=false")

    def test_the_top_and_the_assumptions_say_that_fencing_is_off(self):
        self.assertEqual(["warning", "2 of 2", "nodes online", "fencing is off"], tile("nodes"))
        self.assertIn("1 more after the events", tile("in the file"))
        self.assertIn("Fencing is off", browser.texts("#sweep .assumptions")[0])

    def test_instances_still_go_with_their_node(self):
        self.assertEqual(["○", "○"], [marks_of("west")[name] for name in (DB, "rsc_topology_production_main")])


class PairInASplit(Page):
    source = "pair.lua"
    events = ("--option", "stonith-enabled=false", "--cut-off", "east")

    def test_the_node_that_is_cut_off_may_still_run_the_primary(self):
        self.assertIn(self.answer("place")["cut_off"]["text"], browser.texts("#remarks span")[0])
        self.assertIn(f"{DB} (promoted)", browser.texts("#nodes .card:first-child .strays")[0])
        self.assertEqual(["error", "1 of 2", "nodes online", "1 cut off", "fencing is off"], tile("nodes"))
        self.assertIn("a service can run twice", tile("failures"))


class Sick(Page):
    source = "sick.lua"

    def chips(self, tone):
        return sorted(browser.texts(f"#nodes .chips .{tone}"))

    def panel_of(self, name):
        browser.value(f"""[...document.querySelectorAll(".chips button")]
            .find((chip) => chip.textContent.startsWith("{name}")).click()""")
        return browser.texts("#details .failures p")

    def test_what_is_promoted_twice_heads_the_page_and_fails_the_sweep(self):
        self.assertEqual("✕ Error " + self.answer("place")["doubles"][0]["text"], browser.texts("#remarks p")[0])
        self.assertIn("a service runs twice", tile("failures"))
        self.assertEqual(2, self.chips("error").count("★ db promoted twice, unmanaged"))

    def test_the_tile_counts_what_moves_nothing(self):
        lines = ["8 running now", "1 promoted twice", "1 failed, which is ignored", "1 degraded", "2 failed before"]
        self.assertEqual(["error", "9 of 10", "resources and instances will run", *lines], tile("will run"))

    def test_each_chip_says_what_is_amiss_but_for_a_failure_that_has_expired(self):
        self.assertIn("backup failed, which is ignored", self.chips("error"))
        self.assertEqual(
            ["cache degraded", "mail still starting", "queue fail count 1 on yew", "web fail count 41"],
            self.chips("warning"),
        )

    def test_the_panel_has_the_fail_counts_and_the_last_failures(self):
        self.assertEqual(["On oak: fail count 41; last failure 2024-03-01 07:30:00 UTC."], self.panel_of("web"))
        self.assertIn("fail count 2, expired", self.panel_of("proxy")[0])
        self.assertIn('returned "not running", on-fail=ignore', self.panel_of("backup")[0])

    def test_a_start_that_is_under_way_is_named_at_the_top(self):
        self.assertIn("mail is still starting on oak, which is taken to succeed", browser.texts("#remarks span"))
        self.assertIn("1 still under way", tile("to come"))

    def test_a_node_in_bad_health_says_so(self):
        self.assertEqual(["online", "online", "online, unhealthy"], browser.texts("#nodes .cards h3 span"))
        self.assertEqual(["#health-disk=red"], browser.texts("#nodes .health"))
        self.assertEqual(["warning", "3 of 3", "nodes online", "1 of them unhealthy"], tile("nodes"))


class SickAfterAFailure(Page):
    source = "sick.lua"
    events = ("--fail", "queue")

    def test_the_failure_is_not_dated_by_the_clock(self):
        failures = [failure for row in self.answer("report")["rows"] for failure in row["failures"]]
        self.assertIn("queue_last_failure_0", str(failures))
        self.assertEqual([], [failure for failure in failures if "time" in failure])


class PairInMaintenance(Page):
    source = "pair.lua"
    events = ("--option", "maintenance-mode=true")

    def test_the_top_says_so(self):
        self.assertIn("maintenance-mode=true", browser.texts("#remarks span")[0])
        self.assertIn("the cluster is in maintenance", tile("nodes"))


class Pasted(Page):
    source = "pasted.crm"

    def test_nothing_is_said_to_be_down_or_running_now(self):
        self.assertEqual(["what runs now is not known"], tile("will run")[3:])
        self.assertEqual("Unknown", tile("outages")[1])
        self.assertNotRegex(browser.texts("main")[0], "down already|is down|running now")
        self.assertEqual(["taken as online"] * 2, browser.texts("#nodes .cards h3 span"))

    def test_on_paper_a_search_shows_its_term_and_a_command_keeps_its_names_whole(self):
        browser.open(self.page, width=440)
        search("ip")
        browser.call("Emulation.setEmulatedMedia", media="print")
        self.assertIn("“ip”", browser.texts("#matches")[0])
        command, *words = each(".command", "[it, ...it.children].map((part) => part.getBoundingClientRect().height)")[0]
        self.assertEqual(1, len(set(words)))
        self.assertGreater(command, words[0] * 1.5)
