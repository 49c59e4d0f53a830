local roost = require("roost")

local function refusal(text)
  local ok, problem = pcall(roost.parse, text, "f.json")
  assert.is_false(ok)
  assert.equal("input", problem.kind)
  return tostring(problem)
end

describe("a description in JSON", function()
  local TEXT = [[
{"nodes": ["n1", {"name": "n2"}],
 "tags": {"members": ["g"]},
 "resources": [{"group": "g", "members": ["a", {"id": "b", "priority": null}], "running": "n2"}]}]]

  it("has `members` for what Lua writes without a key, under any profile", function()
    for _, profile in ipairs({ roost.release(), (require("roost.simple")) }) do
      local plan = roost.parse(TEXT):plan({ profile = profile })
      assert.same({ 2, { "n2" }, { "g" } }, { #plan:primitives("g"), plan:nodes_of("g"), plan.tags.members })
    end
  end)

  it("may have a byte order mark and CRLF", function()
    assert.same(roost.parse(TEXT).description, roost.parse("\xef\xbb\xbf" .. TEXT:gsub("\n", "\r\n")).description)
  end)

  it("is refused with the line of a slip, and without the text there", function()
    assert.equal("f.json:2: not valid JSON: '}' expected", refusal('{"nodes": []\n "secret": 1}'))
    assert.equal("f.json:2: not valid JSON: duplicate object key", refusal('{"nodes": [],\n "nodes": []}'))
  end)

  it("is refused with the key of a wrong value", function()
    assert.matches("resources[1].needs.cpu:", refusal('{"resources": [{"id": "a", "needs": {"cpu": 1.5}}]}'), 1, true)
    assert.matches("nodes[2]:", refusal('{"nodes": ["n1", null]}'), 1, true)
  end)

  it("is refused if it is a list, or nested too deeply", function()
    assert.matches("expected a JSON object", refusal("[]"))
    assert.matches("more than 100 levels", refusal('{"x":' .. ("["):rep(100) .. ("]"):rep(100) .. "}"))
  end)
end)
