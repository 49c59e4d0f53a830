--- How a policy or a profile is named: `NAME` or `FILE.lua`, and then perhaps `:key=value,...`.
local core = require("roost.core")
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")

local spec = {}

local LARGEST_FILE = 16 << 20

---@param text string
---@return string|number|boolean
local function typed(text)
  if text == "true" or text == "false" then
    return text == "true"
  elseif text:find("^[+-]?INFINITY$") then
    return core.parse_score(text) --[[@as integer]]
  elseif text:find("^[+-]?%d+%.?%d*$") then
    return tonumber(text) --[[@as number]]
  end
  return text
end

---@param text string  `key=value,...`
---@param name string  such as "policy spread"
---@return table<string, any>
local function read_settings(text, name)
  local settings = {}
  for item in text:gmatch("[^,]+") do
    local key, value = item:match("^%s*([%w_-]+)%s*=%s*(.-)%s*$")
    if not (key and value ~= "") then
      fault.raise("usage", ('%s: "%s" is not key=value'):format(name, item))
    end
    key = key:gsub("-", "_")
    if settings[key] ~= nil then
      fault.raise("usage", ('%s: "%s" is given twice'):format(name, key))
    end
    settings[key] = typed(value)
  end
  return settings
end

--- A script's options are the parameters of its function, by name. A lone one called `options` gets them all.
---@param parameters string[]
---@param settings table<string, any>
---@param name string  such as "policy spread"
---@return any ...
function spec.arguments(parameters, settings, name)
  if #parameters == 1 and parameters[1] == "options" then
    return settings
  end
  local arguments = {}
  for _, key in ipairs(list.sorted_keys(settings)) do
    local position = list.find(parameters, key)
    if not position then
      error(fault.new("usage", ("%s: %s"):format(name, fault.unknown("option", key, parameters))))
    end
    arguments[position] = settings[key]
  end
  return table.unpack(arguments, 1, #parameters)
end

---@param text string
---@param what "policy"|"profile"
---@param more? table<string, any>  further settings
---@return string name
---@return table<string, any> settings
function spec.parse(text, what, more)
  local name, written = (text .. ":"):match("^(.-%.lua):(.-):?$")
  if not name then
    name, written = text:match("^([^:]*):?(.*)$")
  end
  local settings = read_settings(written, what .. " " .. name)
  expect.map(more or {}, "string|number|boolean|table|function|userdata", "settings")
  for key, value in pairs(more or {}) do
    settings[key] = value
  end
  return name, settings
end

---@param name string
---@return boolean
function spec.is_file(name)
  return name:find("%.lua$") ~= nil or name:find("/") ~= nil
end

---@param path string
---@return string
function spec.read_file(path)
  local stream <close>, problem = core.open_stream(path, LARGEST_FILE)
  local text
  if stream then
    text, problem = stream:read()
  end
  return text or error(fault.new("input", tostring(problem), path))
end

return spec
