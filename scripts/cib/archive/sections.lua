--- The files and the outputs of commands that supportconfig has joined into ha.txt.

--- How the line that names a section ends, and what the section then holds.
local WANTED = {
  { ending = "cibadmin -Q", title = "cibadmin -Q", kind = "live" },
  { ending = "cib/cib.xml", title = "cib.xml", kind = "cib" },
  { ending = "crm configure show", title = "crm configure show", kind = "text" },
  { ending = "corosync/corosync.conf", title = "corosync.conf", kind = "corosync" },
}

--- The first section of each kind that Roost has a use for.
---@param text string
---@return { title: string, kind: roost.MemberKind, text: string }[]
return function(text)
  local sections, is_found = {}, {}
  local start = text:find("#==[", 1, true)
  while start do
    local stop = text:find("\n#==[", start, true)
    local subject, body = text:match("^[^\n]*\n# ([^\r\n]*)\r?\n()", start)
    for _, wanted in ipairs(WANTED) do
      if subject and subject:sub(-#wanted.ending) == wanted.ending and not is_found[wanted] then
        is_found[wanted] = true
        table.insert(sections, { title = wanted.title, kind = wanted.kind, text = text:sub(body, stop) })
      end
    end
    start = stop and stop + 1
  end
  return sections
end
