--- Prints the completion for bash. Where it offers nothing, bash offers file names.
local names, cases = {}, {}
for i, entry in ipairs(require("roost.cli.help").catalogue()) do
  local spellings = {}
  for j, option in ipairs(entry.options) do
    spellings[j] = "--" .. option.name
    if option.choices then
      local choices = table.concat(option.choices, " ")
      cases[#cases + 1] = ("  %s:%s:*) words='%s' ;;"):format(entry.name, spellings[j], choices)
    end
  end
  names[i] = entry.name
  cases[#cases + 1] = ("  %s:*:-*) words='%s' ;;"):format(entry.name, table.concat(spellings, " "))
end

local SCRIPT = [=[
_roost() {
  local words= current=${COMP_WORDS[COMP_CWORD]}
  case ${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]}:$current in
%s
  esac
  ((COMP_CWORD > 1)) || words='%s --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _roost roost
]=]
io.write(SCRIPT:format(table.concat(cases, "\n"), table.concat(names, " ")))
