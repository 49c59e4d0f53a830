--- Takes a text all the way to its scores and its outcome, as one of the releases, with or without the journal.
local attempt = require("tests.fuzz.attempt")
local private = require("tests.support.private")
local releases = require("tests.support.releases")
local roost = require("roost")

local function answer(text)
  local options = { release = releases[#text % #releases + 1], journal = #text % 2 == 0 }
  local plan, dump = private.plan_with_dump(roost.parse(text), options)
  for _, row in ipairs(dump.rows) do
    row.resource.row:format(row.resource.id, ": ", "\n")
  end
  plan:outcome()
end

local function is_program(text)
  local source = text:gsub("^\u{FEFF}", ""):gsub("^#[^\n]*", "")
  return load(source, "fuzz", "t") ~= nil
end

return function(text)
  -- A description may well run for longer than the fuzzer waits.
  if not is_program(text) then
    attempt(answer, text)
  end
end
