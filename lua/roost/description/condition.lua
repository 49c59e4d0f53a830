--- Reads "and" and "or" in the text of a rule's condition. They join only where a whole condition follows, so that
--- `team eq research and development` keeps its value.
local condition = {}

local FORMS = { ["and"] = "all", ["&&"] = "all", ["or"] = "any", ["||"] = "any" }
local COMPARISONS = { eq = true, ne = true, lt = true, lte = true, gt = true, gte = true }

local UNCLEAR = '"%s" has brackets, or both "and" and "or": write it as lists, '
  .. 'such as { "ssd eq true", { any = { "rack eq a", "rack eq b" } } }'

---@param text string
---@return boolean
local function begins_with_condition(text)
  local first, second, third = text:match("^[%s(]*(%S+)%s+(%S+)%s*(%S*)")
  if first == "defined" or first == "not_defined" then
    return true
  end
  return COMPARISONS[second] ~= nil and third ~= ""
end

---@param text string
---@param nodes (roost.Node|roost.DescribedNode)[]
---@return boolean
local function is_value_of_a_node(text, nodes)
  local name, value = text:match("^%s*(%S+)%s+%S+%s+(.*%S)")
  for _, node in ipairs(nodes) do
    local own = (node.attributes or {})[name] or (node.labels or {})[name]
    if own and tostring(own):lower() == value:lower() then
      return true
    end
  end
  return false
end

--- The conditions that a text joins, or nothing if it is just one. It is one if a node has all the rest as its value.
---@param text string
---@param nodes (roost.Node|roost.DescribedNode)[]
---@return table<"all"|"any", string[]>?
---@return string? problem
function condition.split(text, nodes)
  local parts, start, form = {}, 1, nil
  for before, word, after in text:gmatch("()(%S+)()") do
    local joins, part = FORMS[word:lower()], text:sub(start, before - 1)
    if joins and begins_with_condition(part) and begins_with_condition(text:sub(after)) then
      if not form and is_value_of_a_node(text, nodes) then
        return nil
      elseif (form and form ~= joins) or part:find("^%s*%(") or text:find("^%s*%(", after) then
        return nil, UNCLEAR:format(text)
      end
      table.insert(parts, part:match("^%s*(.*%S)"))
      start, form = after, joins
    end
  end
  if not form then
    return nil
  end
  table.insert(parts, text:match("^%s*(.*%S)", start))
  return { [form] = parts }
end

return condition
