--- The scheduler inputs of all the nodes of a support archive, or of a plain folder, one at a time.
local Source = require("roost.cib.archive.source")
local list = require("roost.list")

--- The kinds of file that only a support tool writes.
local OF_A_REPORT = { live = true, dc = true, sections = true }

---@param source roost.ArchiveSource
---@param depth? integer
---@return roost.Member[]
local function members_on_disk(source, depth)
  local members = {}
  source:each(function(member)
    table.insert(members, member)
  end, depth)
  return members
end

---@param member roost.Member
---@return boolean
local function is_input(member)
  return member.kind == "input"
end

--- The files of a folder that is no support archive. Their names may be any, but the scheduler's counters are left out.
---@param path string
---@return roost.Member[]?
local function plain_files(path)
  local files = members_on_disk(Source.new("folder", path), 0)
  local is_archive = not list.any(files, is_input)
    and list.any(members_on_disk(Source.new("folder", path)), function(member)
      return OF_A_REPORT[member.kind] or (is_input(member) and member.path:find("pengine/", 1, true))
    end)
  if not is_archive then
    return list.filter(files, function(member)
      return not (member.path:find("%.last$") or member.path:find("^pe%-.*%.dot$"))
    end)
  end
end

---@param packed roost.Packed
---@param visit roost.InputVisitor
---@param visit_file fun(path: string, name: string)  for the files of a plain folder, which may be in any format
return function(packed, visit, visit_file)
  local source = Source.new(packed.packing, packed.name, packed.stream, packed.part)
  local files = packed.packing == "folder" and plain_files(packed.name)
  local is_visited, links = {}, {}

  local function read(member)
    return packed.parse(source:text(member), member.name)
  end

  local function take(member)
    if member.is_link then
      table.insert(links, member)
      return
    end
    is_visited[member.path] = true
    if files then
      visit_file(member.file, member.name)
    else
      source:hold(member)
      visit(member.name, source:attempt(read, member))
    end
  end

  if files then
    for _, member in ipairs(files) do
      take(member)
    end
  else
    source:each(function(member)
      if member.path == source.part or (is_input(member) and source:is_asked_for(member)) then
        take(member)
      end
    end)
  end

  for _, link in ipairs(links) do
    if not is_visited[link.target] then
      visit(link.name, source:attempt(read, link)) -- which says why it is not followed
    end
  end
  for _, problem in ipairs(source.closed) do
    visit(problem.file, nil, problem)
  end
end
