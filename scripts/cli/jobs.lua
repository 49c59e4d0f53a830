--- Runs numbered tasks on several cores. The answers come in order, and are the same for any number of cores.
local system = require("roost.cli.system")

local jobs = {}

---@type roost.Option
jobs.OPTION =
  { name = "jobs", short = "j", value = "N", least = 1, help = "use N processes (default: one for each core)" }

---@param value any
---@param out string[]
---@return string[] out
local function encode(value, out)
  if type(value) ~= "table" then
    out[#out + 1] = ("%q"):format(value)
    return out
  end
  out[#out + 1] = "{"
  for key, field in pairs(value) do
    out[#out + 1] = ("[%q]="):format(key)
    encode(field, out)
    out[#out + 1] = ","
  end
  out[#out + 1] = "}"
  return out
end

--- Nothing if the worker has ended.
---@param worker file*
---@return { number: integer, answer: table }?
local function receive(worker)
  local size = tonumber(worker:read("l") or "")
  local text = size and worker:read(size)
  if text and #text == size then
    return assert(load("return " .. text, "=worker", "t", {}))()
  end
end

---@param workers file*[]
---@param answers table[]
---@param waits boolean  until the workers have ended
local function collect(workers, answers, waits)
  for _, worker in ipairs(workers) do
    while waits or system.has_input(worker) do
      local message = receive(worker)
      if not message then
        break
      end
      answers[message.number] = message.answer
    end
  end
end

---@type metatable
local Team = {
  __close = function(workers)
    for _, worker in pairs(workers) do
      worker:close()
    end
  end,
}

--- Shows how far some work has come, once it has taken a second or two. Nothing unless standard error is a terminal.
--- The cursor stays at the start of the line, so that an error message takes its place.
---@param what string  that is counted
---@return roost.Progress?
function jobs.progress(what)
  if not system.isatty(io.stderr) then
    return nil
  end
  local began = os.time()
  local shown
  return function(done, count)
    local now = os.time()
    if done == count and shown then
      io.stderr:write("\27[K")
    elseif done < count and now > began + 1 and now ~= shown then
      io.stderr:write(("%d of %d %s\27[K\r"):format(done, count, what))
      shown = now
    end
  end
end

--- Each process has one task to begin with, and takes the next whenever it is free, since some take ten times as long
--- as others. The answer to a task that fails is left out, and so may be later ones.
---@param processes integer  this one among them
---@param count integer
---@param task fun(number: integer): table
---@param report? roost.Progress
---@return table[]
local function share_out(processes, count, task, report)
  local counter, answers = system.counter(), {}
  local function take_from(number, work)
    while number <= count do
      work(number)
      number = processes + counter()
    end
  end
  local workers <close> = setmetatable({}, Team)
  for first = 2, processes do
    workers[#workers + 1] = system.fork(function(file)
      take_from(first, function(number)
        local text = table.concat(encode({ number = number, answer = task(number) }, {}))
        assert(file:write(#text, "\n", text) and file:flush())
      end)
    end)
  end
  local has_failed = not pcall(take_from, 1, function(number)
    answers[number] = task(number)
    collect(workers, answers, false)
    if report then
      report(number - 1, count)
    end
  end)
  if has_failed then -- using up the numbers stops the workers
    take_from(1, function() end)
  end
  collect(workers, answers, true)
  return answers
end

--- This process does in order what the workers have left, so an error is raised just as it would be without them.
---@param wanted? integer  by default, one process for each core
---@return roost.Map
function jobs.mapper(wanted)
  return function(count, task)
    local processes = math.min(wanted or system.cpu_count(), count)
    local report = jobs.progress("scenarios")
    local answers = processes > 1 and share_out(processes, count, task, report) or {}
    for number = 1, count do
      answers[number] = answers[number] or task(number)
      if report then
        report(number, count)
      end
    end
    return answers
  end
end

return jobs
