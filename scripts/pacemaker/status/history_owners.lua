--- Whose history an `lrm_resource` is: a configured primitive's, an instance's, or that of an orphan.
local list = require("roost.list")
local without_number = require("roost.resource").without_number

local anonymous_instances -- loaded at the first need, and kept: it is asked once for each history

local history_owners = {}

--- The first resource with this id or history name.
---@param plan roost.pacemaker.Plan
---@param name string
---@return roost.pacemaker.Resource?
function history_owners.named(plan, name)
  local resource = plan.by_id[name]
  if not resource or (resource.orphan and not resource.parent) then
    for _, holder in ipairs(plan.status.history_names[name] or list.NONE) do
      if holder.status.history_name == name then
        return holder
      end
    end
  end
  return resource
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param name string
local function give_history_name(plan, resource, name)
  local holders = plan.status.history_names[name] or {}
  holders[#holders + 1] = resource
  plan.status.history_names[name] = holders
  resource.status.history_name = name
  if name:find(":", 1, true) then -- a probe makes it forget such a name, so even a quiet history must be replayed
    resource.status.troubled = true
  end
end

---@param plan roost.pacemaker.Plan
---@param model roost.pacemaker.Resource  any instance of the primitive
---@param name string
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource
local function anonymous_owner(plan, model, name, node)
  anonymous_instances = anonymous_instances or require("roost.pacemaker.status.anonymous_instances")
  local instance = anonymous_instances.choose(plan, model, node)
  if instance.id ~= name and instance.status.history_name ~= name then
    give_history_name(plan, instance, name)
  end
  return instance
end

--- The primitive that a history belongs to, or nothing if it is an orphan's.
---@param plan roost.pacemaker.Plan
---@param name string
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource?
function history_owners.find(plan, name, node)
  local model = plan.status.model_of[name]
  if model then
    return anonymous_owner(plan, model, name, node)
  end
  local resource = plan.status.owner_of[name] or history_owners.named(plan, name) ---@type roost.pacemaker.Resource?
  if not resource then
    -- Not `plan:find`: an orphan that has the plain id must not hide the first instance.
    resource = plan.by_id[without_number(name) .. ":0"]
    if resource and resource.unique then
      return nil
    end
  end
  if not resource or resource.kind ~= "primitive" then
    return nil
  end
  local top = resource.top
  if resource.unique and top.unique and not resource.orphan then
    plan.status.owner_of[name] = resource
  elseif top.kind == "clone" and not top.unique then
    if not top.definition.bundled then
      if resource.name == name then
        plan.status.model_of[name] = resource
      end
      return anonymous_owner(plan, resource, name, node)
    elseif node.replica and node.replica.instance.top == top then
      resource = node.replica.instance --[[@as roost.pacemaker.Resource]]
    else
      return nil
    end
  end
  if resource.id ~= name and resource.status.history_name ~= name then
    give_history_name(plan, resource, name)
  end
  return resource
end

return history_owners
