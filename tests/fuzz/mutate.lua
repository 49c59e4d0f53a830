--- Changes a text by whole lines and words, so that it mostly stays well-formed.
local WORDS = { "" }
for line in io.lines("tests/fuzz/words.dict") do
  WORDS[#WORDS + 1] = line:match('^"([^\\]*)"$')
end

local function pick(list)
  return list[math.random(math.max(#list, 1))] or ""
end

local function matches(text, pattern)
  local found = {}
  for match in text:gmatch(pattern) do
    found[#found + 1] = match
  end
  return found
end

--- `replacement` is a string, or a function of the match.
local function replace_one(text, pattern, replacement)
  local countdown = math.random(math.max(#matches(text, pattern), 1))
  return (
    text:gsub(pattern, function(match)
      countdown = countdown - 1
      return countdown == 0 and (type(replacement) == "function" and replacement(match) or replacement)
    end)
  )
end

--- `syntax` has the patterns `value` and `pair`, and `spell`, the format of a value.
return function(syntax)
  local edits = {
    function()
      return ""
    end,
    function(line, text)
      return line .. pick(matches(text, "[^\n]*\n"))
    end,
    function(line)
      return replace_one(line, syntax.value, syntax.spell:format(pick(WORDS)))
    end,
    function(line, text)
      return replace_one(line, syntax.value, pick(matches(text, syntax.value)))
    end,
    function(line)
      return replace_one(line, syntax.pair, "")
    end,
    function(line, text)
      return replace_one(line, syntax.pair, pick(matches(line, syntax.pair)) .. pick(matches(text, syntax.pair)))
    end,
  }
  return function(text, seed)
    math.randomseed(seed)
    return replace_one(text, "[^\n]*\n", function(line)
      return pick(edits)(line, text)
    end)
  end
end
