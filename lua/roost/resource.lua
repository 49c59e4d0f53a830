--- Helpers for resources and their ids, for any profile.
local resource = {}

--- The top-level resource that something is in, or is.
---@param part roost.Resource
---@return roost.Resource
function resource.outermost(part)
  if part.parent then
    return resource.outermost(part.parent)
  end
  return part
end

--- An id without the `:N` of an instance.
---@param id string
---@return string
function resource.without_number(id)
  return id:match("^(.*):%d+$") or id
end

return resource
