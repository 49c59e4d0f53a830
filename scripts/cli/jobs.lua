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
---@return table?
local function receive(worker)
  local size = tonumber(worker:read("l") or "")
  local text = size and worker:read(size)
  if text and #text == size then
    return assert(load("return " .. text, "=worker", "t", {}))()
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

--- The tasks are dealt out in turn, and this process takes a share. It also takes over from a worker that fails, so
--- an error is raised just as it would be with no workers.
---@param wanted? integer  by default, one process for each core
---@return roost.Map
function jobs.mapper(wanted)
  return function(count, task)
    local shares = math.min(wanted or system.cpu_count(), count)
    local report = jobs.progress("scenarios")
    local workers <close> = setmetatable({}, Team)
    for share = 1, shares - 1 do
      workers[share] = system.fork(function(file)
        for number = share + 1, count, shares do
          local text = table.concat(encode(task(number), {}))
          assert(file:write(#text, "\n", text) and file:flush())
        end
      end)
    end
    local answers = {}
    for number = 1, count do
      local worker = workers[(number - 1) % shares]
      answers[number] = worker and receive(worker) or task(number)
      if report then
        report(number, count)
      end
    end
    return answers
  end
end

return jobs
