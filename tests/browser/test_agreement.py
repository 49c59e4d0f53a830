"""The page, read as it is drawn, against the JSON of the verbs."""

import re

from page import HERE, Page, browser, cell, each, table

MOST_COLUMNS = 40  # of the matrix of failures


def score_in(text):
    figure = text.lstrip("●★ ").replace("−", "-").replace("∞", "1000000")
    return None if figure == "·" else int(figure)


def name_of(instance):
    return re.sub(r":\d+$", "", instance)


class Agreement:
    """The tests share one page, with every list shown in full, as for printing."""

    asked = ()  # the resources to explain

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.place = cls.answer("place")
        browser.open(cls.page)
        browser.value("dispatchEvent(new Event('beforeprint'))")

    def setUp(self):
        pass

    def total(self, caption):
        totals = each("#totals a", "[it.firstChild.textContent, it.children[1].textContent]")
        return next(figure for figure, text in totals if caption in text)

    def test_nodes_hold_what_place_puts_there(self):
        shown = each(
            "#nodes .chips button",
            """[it.closest(".card").firstChild.firstChild.data,
                [...it.childNodes].find((part) => part.data).data, it.textContent.startsWith("★")]""",
        )
        placed = [
            [copy["node"], name_of(entry["id"]), copy["role"] == "Promoted"]
            for entry in self.place["resources"]
            for copy in entry["after"]
        ]
        self.assertCountEqual(placed, shown)
        changes = [entry for entry in self.place["resources"] if "change" in entry]
        self.assertEqual(str(len(changes)), self.total("to come"))
        self.assertEqual(str(len(placed)), self.total("will run").split()[0])

    def test_what_is_held_back_has_the_reason_of_place(self):
        shown = each(".held-back p", "[it.firstChild.textContent, it.lastChild.textContent]")
        self.assertCountEqual([[it["id"], it["reason"]] for it in self.place["resources"] if "reason" in it], shown)

    def test_every_cell_has_the_score_of_scores(self):
        sheet = self.answer("scores")
        printed = {row["resource"]: row["scores"] for row in sheet["allocations"]}
        given = {(name_of(it["id"]), it.get("assigned")): it["id"] for it in self.place["resources"]}
        promotions = {it.get("node"): it["score"] for it in sheet["promotions"]}
        nodes, rows = table("scores")
        self.assertEqual({name for name, _ in given}, {name for name, notes, _ in rows if "promotion" not in notes})
        for name, notes, cells in rows:
            instances = [scores for id, scores in printed.items() if name_of(id) == name]
            for node, score in zip(nodes, map(score_in, cells)):
                if "promotion" in notes:
                    self.assertEqual(promotions.get(node), score, (name, node))
                elif (name, node) in given:
                    self.assertEqual(printed[given[name, node]].get(node), score, (name, node))
                else:
                    self.assertIn(score, [scores.get(node) for scores in instances], (name, node))

    def test_the_panel_has_the_answer_and_the_causes_of_explain(self):
        nodes, rows = table("scores")
        names = [row[0] for row in rows]
        for resource in self.asked:
            explanation = self.answer("explain", resource)
            scores = explanation["tables"][0]
            for node in scores["nodes"][:3]:
                each(cell(names.index(resource) + 1, nodes.index(node) + 1), "it.click()")
                self.assertEqual(explanation["answer"], browser.texts("#details .answer p"))
                shown = "#details table:first-of-type"
                causes = [line["cause"] for line in scores["lines"] if node in line["entries"]]
                self.assertEqual(causes, browser.texts(f"{shown} tbody tr:not(.part) td:first-child"), (resource, node))
                score, *later = each(f"{shown} tfoot tr", "[it.firstChild.textContent, it.lastChild.textContent]")
                self.assertEqual(scores["scores"][node], score_in(score[1]))
                causes = ["then " + line["cause"] for line in scores["later"] if node in line["entries"]]
                self.assertEqual(causes, [line[0] for line in later])

    def test_findings_are_those_of_lint(self):
        def shown(selector):
            return each(
                "#findings .card" + selector,
                """[it.querySelector("h3").lastChild.data,
                    [...it.querySelectorAll(".command")].map((command) => command.textContent)]""",
            )

        in_the_file = self.answer("lint", events=())["findings"]
        expected = [[it["problem"], [command["line"] for command in it["commands"]]] for it in in_the_file]
        self.assertEqual(expected, shown(":not(.after)"))
        after = [it["problem"] for it in self.answer("lint")["findings"]]
        self.assertCountEqual(after, [problem for problem, _ in shown(":not(.before)")])
        self.assertEqual([], browser.texts("#findings .after .command"))

    def test_failures_are_those_of_the_sweep(self):
        sweep = self.answer("sweep", *self.sweep_options)
        doubts = [it["resource"] for it in sweep["stopped"] + sweep["untested"]]
        services, rows = table("sweep")
        marks = {name: dict(zip(services, cells)) for name, _, cells in rows}
        self.assertCountEqual([failure["name"] for failure in sweep["failures"]], marks)
        touched = {name for it in sweep["failures"] for name in it["disturbed"]}
        touched |= {loss["resource"] for it in sweep["failures"] for loss in it["losses"]}
        self.assertEqual(min(len(touched), MOST_COLUMNS), len(services))
        for failure in sweep["failures"]:
            expected = dict.fromkeys(failure["disturbed"], "↻") | dict.fromkeys(failure["reduced"], "○")
            expected |= {it["resource"]: "★" for it in failure["takeovers"] if "to" in it}
            expected |= dict.fromkeys(doubts, "?")
            expected |= {it["resource"]: "▼" if it["state"] == "unpromoted" else "✕" for it in failure["losses"]}
            self.assertEqual({name: expected.get(name, "") for name in services}, marks[failure["name"]])
        self.assertEqual(sweep["passed"], bool(browser.texts("#sweep .verdict .good")))
        self.assertLessEqual({sweep["quorum"], *sweep["assumptions"]}, set(browser.texts("#sweep .assumptions li")))

    def test_the_time_line_has_the_steps_and_outages_of_actions(self):
        actions = self.answer("actions")
        lanes = each(
            "#transition tbody tr",
            """{
                const [track, bar] = [".track", ".bar"].map((part) => it.querySelector(part).getBoundingClientRect());
                const [from, to] = [bar.left, bar.right].map((x) => (x - track.left) / track.width);
                return { kind: it.cells[1].className, name: it.cells[0].textContent, from, to };
            }""",
        )
        steps = [action for action in actions["actions"] if "step" in action]
        lines = [line for line in self.run_verb("actions").stdout.splitlines() if re.match(r"\d+\. ", line)]
        printed = [re.sub(": [^;]*", "", line) for line in lines]  # a fencing's time stands under its bar
        self.assertEqual(printed, [lane["name"] for lane in lanes if lane["kind"] == "step"])
        times = {name: (it["begins_ms"], it["begins_ms"] + it["timeout_ms"]) for name, it in zip(printed, steps)}
        for it in actions["outages"]:
            times[it["service"] + " (promoted)" * it["promoted"] + " is down"] = (it["begins_ms"], it.get("ends_ms"))
        drawn = {lane["name"]: lane for lane in lanes if lane["kind"] != "routine"}
        self.assertCountEqual(times, drawn)
        outages = [it for it in actions["outages"] if it["since"] != "before" or "unfenceable" in it]
        self.assertEqual(str(len(outages)), self.total("outage"))
        bounds = [it["begins_ms"] + it.get("bound_ms", 0) for it in actions["outages"]]
        length = max(bounds + [end or 0 for _, end in times.values()])
        for name, (begin, end) in times.items():
            self.assertAlmostEqual(begin / length, drawn[name]["from"], delta=0.01, msg=name)
            self.assertAlmostEqual((end or length) / length, drawn[name]["to"], delta=0.01, msg=name)

    def test_the_warnings_of_place_and_the_events_head_the_page(self):
        printed = self.run_verb("place").stderr.replace(f"{HERE}/", "")
        warnings = [line.split(": ", 2)[2] for line in printed.splitlines()]
        self.assertLessEqual(set(warnings), set(browser.texts("#remarks span")))
        self.assertEqual(" ".join(self.events), " ".join(browser.texts("#what-if code")))
        self.assertEqual(bool(self.events), "what if" in browser.value("document.title"))


class Estate(Agreement, Page):
    source = "estate.lua"
    sweep_options = ()
    asked = ("db-clone", "db-ip", "giant", "shop1-disk", "old-ip")

    def test_it_has_warnings_to_show(self):
        self.assertRegex(" ".join(browser.texts("#remarks")), "no profile for Pacemaker 1.1.24")


class EstateAfterACrash(Estate):
    events = ("--node-fail", "pg01")


class EstateAfterCommands(Estate):
    events = ("--clear", "cache", "--ban", "shop2@pg03", "--then", "--standby", "pg04")

    def test_findings_that_the_events_make_or_remove_say_so(self):
        before, after = (" ".join(browser.texts("#findings ." + only)) for only in ("before", "after"))
        self.assertRegex(before, "not so after the events.*cache banned from pg01")
        self.assertRegex(after, "Only after the events.*shop2 banned from pg03")


class LargeAfterACrash(Agreement, Page):
    source = "large.lua"
    events = ("--node-fail", "node07")
    sweep_options = ("--only", "nodes")
    asked = ("vm0006", "vm1000")
