--- The records of the status stage: what exists, what is online, what runs and what has failed.
--- The status can add nodes and resources, so the steps `nodes` and `resources` belong to this stage too.
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local record = {}

--- Something that reading has found, and that calls for an action.
---@class roost.Note
---@field kind "fencing"|"stop"|"demote"|"stopped"|"history"|"comparison"|"clearing"|"lock"
---@field resource? roost.pacemaker.Resource
---@field node roost.pacemaker.Node
---@field detail? any  why it is fenced or cleared, the entries of a history, or the entry that was compared
---@field online? boolean  the node, at that moment. A history is noted only if it is
---@field needs_reset? boolean
---@field is_connected? boolean  a remote node's connection had not failed

---@class roost.pacemaker.PlanStatus
---@field notes roost.Note[]  in the order in which they arose
---@field expired table<roost.Entry, boolean>  the failures of recurring operations that were too old to count
---@field concluded roost.Concluded[]  the operations under way
---@field existing roost.Set  the nodes that exist, of those that have room in the rows
---@field ordinary roost.Set  the existing nodes that are no bundle's
---@field base roost.Row  the base score of each existing node
---@field nodes_by_name table<string, roost.pacemaker.Node>  in lower case
---@field nodes_by_id table<string, roost.pacemaker.Node>  in lower case
---@field has_guests boolean
---@field has_fence_device boolean
---@field has_quorum boolean
---@field quorum_policy "stop"|"freeze"|"ignore"|"demote"|"suicide"  the one in force
---@field tickets table<string, { granted: boolean, standby: boolean }>
---@field states table<string, roost.Element>  each `node_state`, by its `uname`
---@field history_names table<string, roost.pacemaker.Resource[]>  the instances that have had each `history_name`
---@field owner_of table<string, roost.pacemaker.Resource>  the owners of histories that are the same on every node
---@field model_of table<string, roost.pacemaker.Resource>  for a history of an anonymous clone, one of its instances
---@field orphans integer  how many have been made
---@field containers_to_stop roost.pacemaker.Resource[]
---@field lasting_failures roost.LastingFailures
---@field responses? table<roost.Entry, roost.Response>  with the journal on, what each failure led to

---@class roost.pacemaker.NodeStatus
---@field state? roost.Element  its `node_state`
---@field base roost.Score  the score that it starts with in a row
---@field online boolean
---@field unclean? boolean  it is to be fenced
---@field unclean_by? any  a `roost.FencingReason` or a failure
---@field unseen? boolean  it is unclean only for lack of news
---@field needs_reset? boolean
---@field was_fenced? boolean
---@field shutting_down? boolean
---@field pending? boolean
---@field standby? boolean
---@field standby_by? roost.Entry  the failure with `on-fail=standby`
---@field maintenance? boolean
---@field history_read? boolean
---@field active roost.pacemaker.Resource[]  the primitives that run on it
---@field occupants table<roost.pacemaker.Resource, true>  each group or clone that is active or pending here
---@field known table<roost.pacemaker.Resource, true>  those of which its history says whether they run
---@field failures? table<string, roost.FailCount>

---@class roost.pacemaker.ResourceStatus
---@field role integer  the highest that any node's history gives it
---@field next_role integer  Unknown, unless `target-role` or a failure holds it back
---@field stopped_by? any  the failure or the node that has set the next role
---@field managed boolean
---@field unmanaged_by? any  the name of a setting, a node or a failure
---@field blocked? boolean
---@field failed? boolean
---@field must_stop? boolean
---@field failure? roost.Entry  the latest that counts
---@field failure_ignored? boolean
---@field troubled boolean  something other than plain success has been recorded of it
---@field probed boolean  some node knows whether it runs
---@field history_name? string  the id of its `lrm_resource`, if that is not its own
---@field start_pending? boolean
---@field taken? integer  of an anonymous clone: so many of its first instances are known not to be free
---@field pending_node? roost.pacemaker.Node
---@field may_migrate boolean  it is allowed to, and no migration has been abandoned
---@field partial_source? roost.pacemaker.Node  of a live migration that is under way
---@field partial_target? roost.pacemaker.Node
---@field dangling? roost.pacemaker.Node[]  sources of a migration that still need a stop
---@field required_stops? roost.pacemaker.Node[]
---@field required_demotes? roost.pacemaker.Node[]
---@field lock_node? roost.pacemaker.Node  where its history has a shutdown lock
---@field clearing? table<roost.pacemaker.Node, "expired"|"changed">  where its fail count is to be erased, and why
---@field last_failures? table<roost.pacemaker.Node, roost.Entry>  with the journal on; ignored ones too

---@param plan roost.pacemaker.Plan  whose space has been made
---@return roost.pacemaker.PlanStatus
function record.for_plan(plan)
  local root, options = plan.cluster.root, plan.config.options
  local has_quorum, quorum_policy = values.is_true(root["have-quorum"]), options.quorum_policy
  local may_panic = has_quorum or (values.integer(root["no-quorum-panic"]) or 0) ~= 0
  if quorum_policy == "suicide" and not (options.fencing and may_panic) then
    quorum_policy = "stop"
  end
  return {
    existing = plan.space:set(),
    ordinary = plan.space:set(),
    base = plan.space:row(),
    nodes_by_name = {},
    nodes_by_id = {},
    has_guests = false,
    has_fence_device = options.watchdog,
    has_quorum = has_quorum,
    quorum_policy = quorum_policy,
    tickets = {},
    states = {},
    history_names = {},
    owner_of = {},
    model_of = {},
    orphans = 0,
    notes = {},
    expired = {},
    concluded = {},
    containers_to_stop = {},
    lasting_failures = {},
    responses = plan.journal and {} or nil,
  }
end

---@param definition roost.NodeDefinition
---@return roost.pacemaker.NodeStatus
function record.for_node(definition)
  return { base = definition.score, online = false, active = {}, occupants = {}, known = {} }
end

---@param definition roost.Definition
---@return roost.pacemaker.ResourceStatus
function record.for_resource(definition)
  return {
    role = roles.STOPPED,
    next_role = definition.target_role,
    managed = definition.managed,
    unmanaged_by = definition.unmanaged_by,
    troubled = false,
    probed = false,
    may_migrate = definition.may_migrate,
  }
end

return record
