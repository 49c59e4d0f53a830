--- What the specs of both shells' text assert.
local assert = require("luassert")
local core = require("roost.core")
local fault = require("roost.fault")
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

return function(shell)
  local check = { outline = outline }

  function check.parse(text)
    return require("roost.text." .. shell).parse(text, "pasted")
  end

  --- The text gives this section of the configuration.
  function check.gives(text, xml)
    local expected = assert(core.parse_xml(xml))
    local section = tree.find(check.parse(text), "configuration", expected.tag)
    assert.same(outline(expected), outline(assert(section), expected))
  end

  --- The text is refused on this line, with a message that has these words and not the word "hunter2".
  function check.refuses(text, line, words)
    local ok, problem = pcall(check.parse, text)
    assert.is_false(ok, text)
    assert.is_true(fault.is(problem), tostring(problem))
    assert.same({ "input", "pasted", line }, { problem.kind, problem.file, problem.line }, text)
    assert.matches(words, problem.message, 1, true)
    assert.not_matches("hunter2", problem.message)
  end

  function check.notes(text)
    return table.concat(select(2, check.parse(text)), "\n")
  end

  return check
end
