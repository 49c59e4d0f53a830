---@meta

---@class roost.Space
local Space = {}

--- A row from which every node is absent.
---@return roost.Row
function Space:row() end

---@param nodes? any[]
---@return roost.Set
function Space:set(nodes) end

---@param classes integer[]  for each node in turn, a number from 0 to the count of nodes
---@return roost.Partition
function Space:partition(classes) end

--- Capacities that are all 0.
---@param dimensions string[]  at most 1,024
---@return roost.Capacity
function Space:capacity(dimensions) end

--- Ranks nodes by score, where one that is not in `usable` counts as -INFINITY. Ties go by the `keys` that are
--- true, in the order below, and then by name. The chooser sees later changes to `usable` and `capacity`.
---@param usable roost.Set
---@param capacity roost.Capacity
---@param keys { room?: boolean, load?: boolean, favourite?: boolean }
---@return roost.Chooser
function Space:chooser(usable, capacity, keys) end

---@class roost.Change
---@field cause roost.Cause
---@field amount roost.Score  what was added to the score, or what replaced it
---@field replaces boolean
---@field score roost.Score  the result
---@field source? integer  for a blend, the mark of the source row
---@field from? any  for a blend, the node whose score in that row was taken

--- Every change to one node of a row, oldest first. The journal must be on.
---@param mark integer  from `row:mark()`
---@param node any
---@return roost.Change[]
function Space:causes(mark, node) end

--- Some nodes. `a & b`, `a | b` and `a - b` make new sets.
---@class roost.Set
---@operator band(roost.Set): roost.Set
---@operator bor(roost.Set): roost.Set
---@operator sub(roost.Set): roost.Set
local Set = {}

---@param node any
---@return boolean
function Set:has(node) end

---@param node any
function Set:add(node) end

---@param node any
function Set:remove(node) end

---@return integer
function Set:count() end

---@return any[]  in the space's order
function Set:nodes() end

---@return roost.Set
function Set:copy() end

--- The nodes in numbered classes.
---@class roost.Partition
local Partition = {}

--- The nodes whose class is the one that `node` has here, or in `other`.
---@param node any
---@param other? roost.Partition
---@return roost.Set
function Partition:peers_of(node, other) end

---@param node any
---@return integer
function Partition:class_of(node) end

--- Integers by dimension. A name that is no dimension is ignored.
---@alias roost.Amounts table<string, integer>

---@class roost.Capacity
local Capacity = {}

---@param node any
---@param amounts roost.Amounts
function Capacity:grow(node, amounts) end

--- Subtracts the needs, even below 0, and adds 1 to the node's load.
---@param node any
---@param needs roost.Amounts
function Capacity:take(node, needs) end

--- Undoes `take`.
---@param node any
---@param needs roost.Amounts
function Capacity:give(node, needs) end

---@param node any
---@return integer
function Capacity:load(node) end

---@param node any
---@return roost.Amounts
function Capacity:left(node) end

--- Whether a node has at least this much left.
---@param node any
---@param needs roost.Amounts
---@return boolean
function Capacity:fits(node, needs) end

--- The nodes that have at least this much left.
---@param needs roost.Amounts
---@return roost.Set
function Capacity:fitting(needs) end

--- `room` prefers the node that has more left in more dimensions. That can go round in a circle, so the ranking is
--- defined as a merge sort that starts from the reverse of the row's slot order.
---@class roost.Chooser
local Chooser = {}

---@param row roost.Row
---@param favourite? any
---@param among? roost.Set
---@return any node  the first of the ranking that is in `among`, if any
function Chooser:best(row, favourite, among) end

---@param row roost.Row
---@param favourite? any
---@param from_list? boolean  start from the space's order instead
---@return any[]
function Chooser:rank(row, favourite, from_list) end

--- The nodes that have the same score as the best one, by the rule that each lost by: "room", "load", "favourite" or
--- "name", or "circle" if it would have won a duel.
---@param row roost.Row
---@param best any
---@param favourite? any
---@return table<string, roost.Set>
function Chooser:ties(row, best, favourite) end

--- Of the usable nodes with a score of 0 or more, the one with most room.
---@param row roost.Row
---@return any node
function Chooser:roomiest(row) end
