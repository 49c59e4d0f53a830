--- What an explanation asks of a profile: the parts `causes`, `findings` and `remedies`. A profile needs none of them.
--- Without them the answer comes from the journal and the result alone, and no change is suggested.
local list = require("roost.list")
local tree = require("roost.tree")

local parts = {}

--- The part `causes`: the profile's words for its own causes. Each function may be left out, or return nothing for a
--- cause that it does not know. `clause` gives the words for an answer: `subject` is "it" or an id, and `where` lists
--- the nodes.
---@class roost.Causes
---@field label fun(cause: table): string?  a few words for the score table, the same on every node
---@field id fun(cause: table): string?  of the constraint, or whatever else is behind it
---@field clause fun(scene: roost.Scene, mention: roost.Mention, subject: string, where: string): roost.Clause?
---@field is_routine fun(change: roost.Change, before: roost.Score?): boolean?  the change is not worth showing
---@field source fun(change: roost.Change, node: roost.Node): roost.Source?  the score that the change was taken from
---@field refine fun(term: roost.Term)  may set the `key`, `cause` and `is_hollow` of a new term

--- The part `findings`: answers that take more than the journal. It replaces `roost.explain.findings` as a whole.
--- An answer begins with the `questions`.
---@class roost.Findings
---@field questions fun(result: roost.Result, resource: roost.Resource, node: roost.Node?): roost.Question[]
---@field preface? fun(result: roost.Result, resource: roost.Resource): roost.Question[]  about now, to be told first
---@field find fun(result: roost.Result, question: roost.Question): roost.Finding  it must know the topic "state"
---@field tables fun(plan: roost.Plan, resource: roost.Resource, node: roost.Node?): roost.ScoreTable[]

--- The part `remedies`: the changes among which `roost.explain.suggest` searches.
---@class roost.Remedies
---@field goal fun(result: roost.Result, resource: roost.Resource, node: roost.Node?): roost.Goal?  nothing if it is met
---@field is_met fun(result: roost.Result, goal: roost.Goal): boolean
---@field remedy fun(plan: roost.Plan, wish: any): roost.Remedy?  for one of the `wishes` of a clause
---@field preference fun(plan: roost.Plan, goal: roost.Goal, score: roost.Score): roost.Remedy?  for the goal's node
---@field openings? fun(plan: roost.Plan, goal: roost.Goal): roost.Remedy[][]  sets of changes that help only together
---@field commands? fun(plan: roost.Plan, changes: roost.Remedy[]): roost.Command[]  for each tool, one for all changes
---@field is_chosen? fun(plan: roost.Plan, goal: roost.Goal): boolean  like `is_met`, but with no need of the outcome
---@field tie? fun(plan: roost.Plan, other: roost.Plan): roost.Score?  at which a promotion has changed hands by a tie
---@field judge? fun(plan: roost.Plan): roost.Judge

--- Given the plan with some changes, says how they would harm the cluster, if they would.
---@alias roost.Judge fun(changed: roost.Plan): string?

local function nothing() end

local NO_WORDS =
  { label = nothing, id = nothing, clause = nothing, is_routine = nothing, source = nothing, refine = nothing }

---@type table<roost.Profile, roost.Causes>
local causes_of = setmetatable({}, { __mode = "k" })

--- The part `causes`, with every function there.
---@param plan roost.Plan
---@return roost.Causes
function parts.causes(plan)
  local profile = plan.profile
  if not causes_of[profile] then
    causes_of[profile] = tree.with(NO_WORDS, profile:find("causes") or list.NONE)
  end
  return causes_of[profile]
end

---@param plan roost.Plan
---@return roost.Findings?
function parts.findings(plan)
  return plan.profile:find("findings")
end

---@param plan roost.Plan
---@return roost.Remedies?
function parts.remedies(plan)
  return plan.profile:find("remedies")
end

return parts
