-- What is compared with Pacemaker: each kind of answer, how Roost is asked for it, and the lines of it that count.
local command = require("tests.support.command")

-- Whether Pacemaker prints bullets and padding depends on its release and its other options.
local function bare(line)
  return (line:match("^[%s*]*(.-)%s*$"):gsub("%s+", " "))
end

local function lines_with(text, pattern)
  local lines = {}
  for line in text:gmatch("[^\r\n]+") do
    if line:find(pattern) then
      table.insert(lines, bare(line))
    end
  end
  return lines
end

local answers = {}

answers.scores = {
  words = { "scores" },
  lines = function(text)
    return lines_with(text, " score ")
  end,
}

-- Beside its scores, 2.1.5 prints the summary without a heading, so its lines are known by their first word.
local SUMMARY_WORDS = " Demote Fence Migrate Move Promote Recover Reload Re-promote Restart Shutdown Start Stop "

answers.summary = {
  words = { "actions", "--as-simulated", "--format=summary" },
  lines = function(text)
    local lines = {}
    for _, line in ipairs(lines_with(text, "^[ *]*%u[%l-]+ ")) do
      if SUMMARY_WORDS:find(" " .. line:match("%S+") .. " ", 1, true) then
        table.insert(lines, line)
      end
    end
    return lines
  end,
}

-- The actions and edges of the DOT file, sorted, each once.
answers.graph = {
  words = { "actions", "--as-simulated", "--format=dot" },
  lines = function(text)
    local lines, seen = {}, {}
    for _, line in ipairs(lines_with(text, '^"')) do
      if not seen[line] then
        seen[line] = true
        table.insert(lines, line)
      end
    end
    table.sort(lines)
    return lines
  end,
}

-- Roost's lines of one kind of answer. If it fails, its message is the only line.
local function ask(kind, ...)
  local words = { table.unpack(answers[kind].words) }
  for _, word in ipairs({ ... }) do
    table.insert(words, word)
  end
  local result = command.run(words)
  if result.status ~= 0 then
    return { "failed: " .. result.err }
  end
  return answers[kind].lines(result.out)
end

local function read(kind, text)
  return answers[kind].lines(text)
end

return { KINDS = { "scores", "summary", "graph" }, ask = ask, read = read }
