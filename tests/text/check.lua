--- What the specs of both shells' text assert.
local assert = require("luassert")
local is_error = require("tests.support.is_error")
local roost = require("roost")
local tree = require("roost.tree")

--- An element without its lines, and without the ids that `model` does not have.
local function outline(element, model)
  local plain = tree.attributes(element)
  plain.tag, plain.id = element.tag, (not model or model.id) and element.id or nil
  for i, child in ipairs(element) do
    plain[i] = outline(child, model and model[i])
  end
  return plain
end

local PARSERS = { crm = require("roost.text.crm"), pcs = require("roost.text.pcs") }

return function(shell)
  local check = { outline = outline }

  function check.parse(text)
    return PARSERS[shell].parse(text, "pasted")
  end

  --- The text gives this section of the configuration.
  function check.gives(text, xml)
    local expected = tree.find(
      roost.parse("<configuration>" .. xml .. "</configuration>").root,
      "configuration",
      xml:match("<([%w_-]+)")
    )
    local section = tree.find(check.parse(text), "configuration", expected.tag)
    assert.same(outline(expected), outline(assert(section), expected))
  end

  --- The text is refused on this line, with a message that has these words and not the word "hunter2".
  function check.refuses(text, line, words)
    local ok, problem = pcall(check.parse, text)
    assert.is_false(ok, text)
    assert.is_true(is_error(problem), tostring(problem))
    assert.same({ "input", "pasted", line }, { problem.kind, problem.file, problem.line }, text)
    assert.matches(words, problem.message, 1, true)
    assert.not_matches("hunter2", problem.message)
  end

  function check.notes(text)
    return table.concat(select(2, check.parse(text)), "\n")
  end

  return check
end
