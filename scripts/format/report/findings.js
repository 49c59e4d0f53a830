// What lint has found.

const LEVEL_MARKS = { error: "✕ Error", warning: "▲ Warning", note: "Note" };
const ONLY = { before: "The cluster has this now. It is not so after the events.", after: "Only after the events." };

/** A line breaks between the words of a command, and in one only if that is longer than the line. */
function command(line) {
  const parts = line.split(/(\s+)/).map((part) => (/\S/.test(part) ? html("span", {}, part) : part));
  return html("code", { class: "command" }, parts);
}

function findingCard(finding) {
  const place = [finding.id, finding.line && `line ${finding.line}`, finding.check].filter(Boolean).join(" · ");
  const entry = (term, text) => [html("dt", {}, term), html("dd", {}, text)];
  return html(
    "div",
    { class: classes("card", finding.only) },
    finding.only && html("p", { class: "note" }, ONLY[finding.only]),
    html("h3", {}, html("b", { class: finding.level }, LEVEL_MARKS[finding.level]), " ", finding.problem),
    html(
      "dl",
      {},
      entry("So", finding.consequence),
      entry("Mend", finding.mend),
      finding.also && entry("Also", `the command ${finding.also}`),
      finding.commands.map(({ tool, line }) => entry(tool, command(line))),
      entry("Where", html("code", {}, place)),
    ),
  );
}

function findingsSection(view) {
  if (!data.findings) return html("p", {}, `Nothing was checked: ${data.profile} has no lint checks.`);
  if (!data.findings[0]) return html("p", { class: "good" }, "✓ No findings.");
  const findings = data.findings.filter(({ id, check, level, problem }) =>
    [id, check, level, problem].some(view.matches),
  );
  const holder = html("div", { class: "findings" });
  return findings[0] && [holder, paged(holder, findings, 10, findingCard)];
}
