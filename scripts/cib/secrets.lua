--- Which values may be printed. An agent's parameters never are. But a password also ends up among other settings, by
--- a slip or because an agent reads it there, and then it can only be told by its looks.
local core = require("roost.core")
local list = require("roost.list")

local secrets = {}

local HIDDEN = "(hidden)"

--- These tell of a secret anywhere in a name, and the short ones only as a word of it.
local PARTS = { "passw", "passphrase", "pwd", "secret", "token", "credential", "apikey", "authkey", "accesskey" }
local WORDS = { "pass", "pw", "key", "auth", "psk", "community" }

---@param name string
---@return boolean
local function names_secret(name)
  local spaced = " " .. name:gsub("(%l)(%u)", "%1 %2"):lower():gsub("%A", " ") .. " "
  return list.any(PARTS, function(part)
    return spaced:find(part, 1, true) ~= nil
  end) or list.any(WORDS, function(word)
    return spaced:find(" " .. word .. " ", 1, true) ~= nil
  end)
end

--- Whether the name says so, or the value is a URL with a password, or a list of settings that has one.
---@param name string
---@param value string
---@return boolean
function secrets.is_secret(name, value)
  if value:find("://[^/@]*:[^/]*@") then
    return true
  end
  for key in value:gmatch("%f[%w_-]([%w_-]+)%s*=") do
    if names_secret(key) then
      return true
    end
  end
  if name:find("^master%-") or name:find("^fail%-count%-") or name:find("^last%-failure%-") then
    return names_secret(name) and not (tonumber(value) or value:find("INFINITY$")) -- a resource may be called anything
  end
  return names_secret(name) and core.parse_boolean(value) == nil
end

--- A setting's value, as it may be printed.
---@param name string
---@param value string
---@return string
function secrets.shown(name, value)
  return secrets.is_secret(name, value) and HIDDEN or value
end

return secrets
