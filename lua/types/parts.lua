---@meta
--- The parts of a profile that the analyses and the command ask for. The library's own are in roost/profile.lua.

--- Plans one cluster afresh, with an observer.
---@alias roost.Planner fun(observer?: roost.Observer): roost.Plan

--- The part `dump`: the scores in the lines of another tool. Without it, Roost has lines of its own.
---@class roost.Dump
---@field label fun(plan: roost.Plan, stage: string): string  what that tool calls a stage
---@field write fun(plan_with: roost.Planner, to: roost.Output, sorted?: boolean)

--- The part `simulate`, for the verb of that name.
---@class roost.Simulator
---@field write fun(plan_with: roost.Planner, to: roost.Output, shown: roost.SimulatedLines)
---@field utilization fun(plan_with: roost.Planner): roost.Utilization
---@field scenario fun(plan: roost.Plan): string  the input as the events left it
---@field result fun(plan: roost.Plan): roost.Result  with every file's passwords taken as masked
---@field summary fun(result: roost.Result): string
---@field dot fun(result: roost.Result): string
---@field next_status fun(result: roost.Result): string  the input as the transition leaves it

---@alias roost.SimulatedLines { scores?: boolean, utilization?: boolean }

---@class roost.Utilization
---@field capacities { node: string, original: roost.Amounts, remaining: roost.Amounts }[]
---@field assignments { resource: string, node: string, amounts: roost.Amounts }[]

--- The part `simulated`, for `place --as-simulated`: the final state as another tool reports it.
---@class roost.Simulated
---@field of fun(plan: roost.Plan): { resource: roost.Resource, nodes: roost.Node[], role: string }[]

--- The part `cib`, for `convert`.
---@class roost.CibWriter
---@field of fun(cluster: roost.Cluster, for_pacemaker: boolean): roost.Element  a CIB for Pacemaker, or to describe

--- The part `refusal`: why the scheduler that is imitated would not read a plan's input, if it would not.
---@alias roost.Refuser fun(plan: roost.Plan): { problem: string, mend: string }?

--- The part `recheck`: by when a cluster at rest next plans because something has expired, the cluster to plan then,
--- and how long it is until then. Nothing if it never does.
---@alias roost.Rechecker fun(plan: roost.Plan): { cluster: roost.Cluster, now: integer, wait_ms: integer }?

--- The part `releases`, oldest first.
---@alias roost.Releases { version: string, from: string, to: string, changes: string[] }[]

--- The part `export`: the constraints that make a scheduler without policies choose what the policies chose.
---@alias roost.Exporter fun(cluster: roost.Cluster, options: roost.PlanOptions): roost.Export

---@class roost.Export
---@field release string
---@field warnings roost.Warning[]
---@field removed string[]  the ids of an earlier export's constraints
---@field added roost.Preference[]
---@field commands { pcs: string[], crm: string[] }  the lines that make the change
---@field misses { id: string, wanted: string, found: string }[]  where the scheduler would not follow
---@field refusals string[]  why nothing is to be written: the misses, or how failover would be weakened
---@field side_effects? roost.SideEffect[]  what the change does at once
---@field cib fun(): string  the whole input, with the change

---@class roost.Preference
---@field id string
---@field resource string
---@field node string
---@field score roost.Score
---@field role? string  if it is for a promotion

--- The part `review`. Without it, the status of a description is what runs where, and the nodes' states.
---@class roost.Reviewer
---@field has_status fun(cluster: roost.Cluster): boolean
---@field completed? fun(cluster: roost.Cluster): roost.Cluster  with all that a real cluster would have recorded
---@field sides fun(running: roost.Cluster, changed: roost.Cluster, options: roost.PlanOptions): roost.Sides
---@field after_maintenance? roost.MaintenanceEnder
---@field expiries? fun(plan: roost.Plan): roost.Expiry[]  those that are still to come
---@field holdups? fun(from: roost.Result, to: roost.Result): roost.Holdup[]  of two sides at rest, in order
---@field locks? fun(result: roost.Result): roost.Lock[]
---@field redefinition? fun(earlier: roost.Plan, plan: roost.Plan, primitive: roost.Resource): roost.Redefinition
---@field restart? fun(earlier: roost.Plan, result: roost.Result, trigger: roost.ActionCause): string, string[]
---@field weakenings? fun(earlier: roost.Plan, plan: roost.Plan): string[]  phrases that follow "the edit"
---@field standstill? fun(plan: roost.Plan): string?  why the cluster manages nothing, though nobody has asked for that
---@field unshown? fun(cluster: roost.Cluster): roost.Unshown?
---@field outages? fun(result: roost.Result): roost.Outage[]
---@field twins? fun(before: roost.Result, after: roost.Result): roost.Twin[]  of the first transitions of the two sides
---@field with_twins? fun(edited: roost.Cluster, plan: roost.Plan, twins: roost.Twin[]): roost.Cluster  once probed

--- Whose maintenance it is. The defaults for resources are the cluster's, and not to be managed counts as maintenance.
---@alias roost.MaintenanceLevel "cluster"|"node"|"resource"

--- A setting that puts something in maintenance. Those of a node or a resource have its name.
---@alias roost.Hold { level: roost.MaintenanceLevel, name?: string }

---@alias roost.MaintenanceTest fun(hold: roost.Hold): boolean

--- Asks `ends` about each hold of a cluster, and gives the cluster without those that end. Nothing if none does.
---@alias roost.MaintenanceEnder fun(cluster: roost.Cluster, ends: roost.MaintenanceTest): roost.Cluster?

--- Something that keeps a cluster from acting, and the events on each side by which it passes.
---@class roost.Holdup
---@field clause string  that it has passed. It can follow "once" or "if"
---@field from roost.Event[]
---@field to roost.Event[]

--- A primitive that is kept for a node which was shut down.
---@alias roost.Lock { fate: roost.Fate, node: roost.Node }

--- The time at which a timeout runs out. The clause can follow "when".
---@alias roost.Expiry { now: integer, clause: string }

--- What the format of an input leaves out, so that it cannot be compared.
---@class roost.Unshown
---@field things string[]  phrases that can come before "has changed"
---@field note string  in sentences

--- How two configurations differ in what a running primitive is.
---@class roost.Redefinition
---@field parameters string[]  the names of those that are added, removed or changed
---@field has_other_agent? boolean
---@field is_renumbered? boolean  the later one knows it by another id, and takes what runs for an orphan
---@field is_masked? boolean  some value could not be compared

--- A service that the probe of a new primitive finds, as it runs under an old name.
---@class roost.Twin
---@field new roost.Resource
---@field old roost.Resource  of the plan without the edit
---@field node roost.Node
---@field promoted boolean

--- Two clusters with one status.
---@class roost.Sides
---@field running roost.Cluster
---@field edited roost.Cluster
---@field notes string[]  what was assumed, in sentences
---@field uncompared roost.Uncompared[]
---@field revealed? roost.Uncompared[]  masked only in the running cluster, so that its history has to show a change

---@alias roost.Uncompared { id: string, parameter: string }  a parameter whose value is masked

--- The part `timeline`. `snapshot` keeps what is needed of one input, so that the input itself can be let go.
--- It may share that with another snapshot of the run.
---@class roost.Timeline
---@field snapshot fun(plan: roost.Plan, resource?: string, other?: roost.Snapshot): roost.Snapshot
---@field moments fun(snapshots: roost.Snapshot[], narrowed?: boolean): roost.Moment[]
---@field gaps fun(damaged: roost.Damage[], snapshots: roost.Snapshot[], moments: roost.Moment[]): roost.Gap[]

---@alias roost.Damage { file: string, problem: string }

--- An input that could not be read.
---@class roost.Gap
---@field file string
---@field problem string
---@field position? integer  how many moments are known to come before it. None if nothing tells its place

---@class roost.Snapshot
---@field unverified? string[]  as in its result
---@field has_resource boolean  the input has the resource that was asked for

--- An input that changes something.
---@class roost.Moment
---@field file string
---@field time? integer
---@field happened string[]
---@field reactions roost.Reaction[]

---@class roost.Reaction
---@field action string  a fate's change, or "fence", or "blocked"
---@field resource? string
---@field from string[]
---@field to string[]
---@field role? string  afterwards

--- The part `outcome_words`, which a profile needs if its results have causes.
---@class roost.OutcomeWords
---@field chain fun(cause: roost.ActionCause): table[]  it and all that it follows from, as plain data
---@field restart fun(trigger: roost.ActionCause): string?  such as "after db"
---@field fencing fun(cause: roost.ActionCause): string?  such as "its connection is lost"
---@field stall? fun(stall: roost.Stall): string  which actions wait for ever, and for what

--- The part `votes`. A profile that has it counts quorum by itself, in its parts `events` and `next_status`, by the
--- plan's options `corosync`, `votes` and `device_votes`. A caller only says which nodes fail, or gives one event
--- `{ cut_off = NAME }` for each node that is alive on the other side of a split.
---@class roost.Votes
---@field check fun(plan: roost.Plan)  raises an error if those options do not fit the cluster
---@field assumption fun(plan: roost.Plan): string  how quorum is counted, in sentences
---@field loss fun(plan: roost.Plan): roost.QuorumLoss?  if a count on the way to this plan has left it without quorum
---@field is_halted? fun(plan: roost.Plan): boolean  it has no quorum, and does not ignore that
---@field partitions roost.SplitCount

--- Whether each of two lists of nodes would have quorum if the network split between them. Both can, with `two_node`.
--- A node that is in neither list has crashed.
---@alias roost.SplitCount fun(plan: roost.Plan, side: string[], other_side: string[]): boolean, boolean

---@class roost.QuorumLoss
---@field present integer  votes
---@field expected integer
---@field needed integer
---@field text string  the count and the assumption, in sentences

--- The part `other_side`, which is asked about the nodes that a result has in the state "cut off".
---@alias roost.OtherSideOf fun(plan: roost.Plan, nodes: roost.Node[]): roost.OtherSide

---@class roost.OtherSide
---@field nodes string[]
---@field may_run roost.StrayCopy[]  what they ran when they were last heard of
---@field carries_on boolean  they have quorum, or ignore it, and so start and promote what they can
---@field is_harmful boolean  something that must be on one node can be on both sides
---@field text string  all that, in sentences

---@class roost.StrayCopy
---@field id string
---@field node string
---@field promoted boolean
---@field exclusive boolean  a second copy does harm, as it is promoted, or is no instance of an anonymous clone

--- The part `doubles`: what runs, or is promoted, on more nodes than it may as a plan's transition begins.
---@alias roost.Doubles fun(plan: roost.Plan): roost.Double[]

---@class roost.Double
---@field name string
---@field promoted boolean  the copies are the promoted instances of a clone
---@field most integer  how many there may be
---@field copies { resource: roost.Resource, node: roost.Node }[]

--- The part `other_times`: the times to come at which the rules of some plans, taken together, read otherwise than
--- they do for those plans.
---@alias roost.OtherTimes fun(...: roost.Plan): roost.OtherTime[]

---@class roost.OtherTime
---@field now integer  for a plan's option
---@field text string  the same in local time, as `--set-datetime` takes it

--- The part `repairs`: changes that might mend a counterexample of `check`, which then tries them. `before` is the
--- cluster at rest before the failure, and `after` at rest after it, with the journal.
---@alias roost.Repairer fun(before: roost.Result, after: roost.Result, need: roost.Need): roost.Remedy[]

---@class roost.Need
---@field claim roost.Claim
---@field subjects roost.KnownSubject[]
---@field service? string  the one that shows the breach
---@field is_split boolean

--- The part `monitors`. Without it, every failure is noticed, unless the description says `monitor = false`.
---@class roost.Monitors
--- Why the death of a primitive would have no consequence:
---@field unnoticed fun(plan: roost.Plan, primitive: roost.Resource, counts_maintenance?: boolean): string?
---@field machine_of? fun(node: roost.Node): roost.Resource?  the primitive that a guest node dies with

--- The part `recovery`: shortcuts for the failures of a cluster at rest.
---@alias roost.Recovery fun(rest: roost.Result, options: roost.PlanOptions): roost.Shortcuts

---@class roost.Shortcuts
---@field recover? roost.Recover
---@field follow_loss? roost.FollowLoss

--- The transitions from some events `lose` until the cluster rests, or nothing if that takes plans of the whole. They
--- have every fate, but their plans lack the resources that the loss cannot reach.
---@alias roost.FollowLoss fun(events: roost.Event[], calls_for_journal: roost.CallsForJournal): roost.Result[]?

--- Whether the plan that follows a transition is to keep the journal.
---@alias roost.CallsForJournal fun(result: roost.Result): boolean?

--- The primitives that some events restart, if it is sure that all ends as it was. Otherwise nothing.
---@alias roost.Recover fun(events: roost.Event[]): roost.Fate[]?

--- The part `blind_spots`: what a verdict depends on, and the input cannot show.
---@class roost.BlindSpots
---@field primitives fun(given: roost.Plan, after_events: roost.Plan): table<string, string>  why each is untestable
---@field assumptions fun(plan: roost.Plan): string[]  in sentences
---@field fencing? fun(plan: roost.Plan, node: roost.Node): string?  why a fencing that is planned may well fail
---@field alternatives? fun(plan: roost.Plan): roost.Alternative[]
---@field preferences? fun(given: roost.Plan, after_events: roost.Plan): roost.BlindPreference[]
---@field discarded? fun(plan: roost.Plan): roost.Discarded[]

--- A service that is configured, and that a plan lacks because its scheduler does not read it.
---@class roost.Discarded
---@field name string
---@field ids string[]  of all that it is part of, and its own
---@field reason string

--- A score that can close no node, and hangs on what the input cannot show.
---@class roost.BlindPreference
---@field service string
---@field meaning string  the same for two that say the same
---@field reason string

--- Something that is as likely as what was assumed in its place.
---@class roost.Alternative
---@field condition string  a clause that can follow "if"
---@field events roost.Event[]  that make it so

--- The part `report`. Without it, the page shows no agents and no constraints, and says so.
---@class roost.Reporter
---@field about fun(plan: roost.Plan): roost.ClusterDetails
---@field has_failed fun(primitive: roost.Resource): boolean?  as the transition begins
---@field details fun(resource: roost.Resource): roost.ResourceDetails
---@field constraints fun(plan: roost.Plan): roost.ShownConstraint[]
---@field failures? fun(plan: roost.Plan, instances: roost.Resource[]): roost.NodeFailures[]  of what shares a row
---@field bad_health? fun(node: roost.Node): string?  the attributes that say so

--- What the status records of a resource's failures on one node.
---@class roost.NodeFailures
---@field node roost.Node
---@field state? "ignored"|"degraded"  it is so now, and the cluster does nothing about it
---@field count? string
---@field has_expired? boolean
---@field last? string  the operation and its result
---@field time? string

---@class roost.ClusterDetails
---@field name? string
---@field written? string  when the input says that it was last written
---@field planned_for? string  unless that is the time of the run
---@field is_fencing_off? boolean
---@field lacks_status? boolean  the input does not tell what runs
---@field pause? roost.Pause

---@alias roost.Pause { state: string, text: string }  why the whole cluster does not do its work: briefly, and in full

---@class roost.ResourceDetails
---@field agent? string
---@field line? integer  in the input
---@field promotable? boolean

---@class roost.ShownConstraint
---@field id string
---@field kind "with"|"apart"|"after"|"location"|"ticket"
---@field needed? roost.Resource  none for a location or a ticket
---@field dependent roost.Resource
---@field mandatory? boolean
---@field text string

--- The part `actions`: all that the cluster does to carry out a plan. Of a graph, others read only its `warnings`.
---@class roost.Actions
---@field graph fun(plan: roost.Plan, options?: { as_simulated?: boolean }): any
---@field summary fun(graph: any): string
---@field dot fun(graph: any): string
---@field document fun(graph: any): roost.ActionsDocument
---@field unverified fun(graph: any): string[]
---@field under_way fun(graph: any): string[]  in sentences, the operations that are taken to succeed
---@field outages fun(graph: any): roost.Outage[]
---@field fence_delays fun(graph: any): table<string, roost.FenceDelay>  by the name of each node that is fenced

--- How long a fencing is held back on purpose.
---@alias roost.FenceDelay { least_ms: number, most_ms: number, means?: roost.FenceMeans }

--- By "watchdog" a node is only waited for, and has to reset itself. Of two rivals for a "reservation", one loses.
---@alias roost.FenceMeans "power"|"reservation"|"watchdog"

---@class roost.ActionsDocument
---@field actions roost.ShownAction[]  those that happen, in an order in which they can
---@field stalled roost.ShownAction[]  those that wait for ever
---@field blocked { resource: string, change: string, reason?: string }[]  what is intended, but cannot be done
---@field unverified string[]  the resources whose masked values hide whether their parameters have changed
---@field restarts { resource: string, node: string, change: string, reason: string }[]
---@field not_restarted { resource: string, reason: string }[]  what has changed, but is migrated live
---@field outages roost.ShownOutage[]
---@field quorum_loss? roost.QuorumLoss  the verb adds it

---@class roost.ShownOutage
---@field service string
---@field promoted boolean
---@field since "stop"|"loss"|"failure"|"before"
---@field returns boolean
---@field unfenceable? string
---@field reason? string  why it does not return, if the plan has a journal
---@field begins_ms integer  if every action takes its whole timeout
---@field ends_ms? integer  likewise
---@field bound_ms? integer
---@field queue_ms? integer
---@field queues? roost.QueueWait[]
---@field likely_ms? integer
---@field untimed_ms? integer
---@field path? integer[]  the numbers of the actions that decide the bound
---@field is_path_cut? boolean

---@class roost.ShownAction
---@field task string
---@field operation? string  of a fencing
---@field notice? string  of a notification, such as "pre-stop"
---@field fences? string[]  the guests that count as fenced once it is done
---@field resource? string
---@field node? string
---@field interval_ms? integer
---@field timeout_ms integer
---@field number? integer  of one that happens
---@field begins_ms? integer  if all before it take their whole timeouts
---@field after? integer[]  the numbers of those that it waits for
---@field step? integer  its number among those that change something
---@field after_steps? integer[]
---@field fencing? roost.FencingTime
---@field waits_for? roost.ShownAction  of one that is stalled
---@field reason? string  of one that is stalled
