# shellcheck shell=bash
# Completion for rowtalk and rowtalk-mcp. The words come from --help, and so always fit the program.
_rowtalk() {
  local program=${1/#\~\//$HOME/} typed=$2 previous=$3 help command='' commands word choices='' takes
  # Bash splits --role=reader into three words.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  help=$("$program" --help 2>/dev/null) || return
  commands=$(sed -n '/^Commands/,/^$/s/^  \([a-z-]\{1,\}\).*/\1/p' <<<"$help")
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -z $command && -n $word ]] && grep -qxF -- "$word" <<<"$commands"; then
      command=$word
      help+=$'\n'$("$program" "$command" --help 2>/dev/null)
    fi
  done

  # An argument that takes one of some words shows them as a|b|c.
  local listed='\([a-z-]\{1,\}|[a-z|-]\{1,\}\)'
  if [[ $typed == -* ]]; then
    choices=$(sed -n 's/^  \(-.,\)\{0,1\}\(--[a-z-]\{1,\}\).*/\2/p' <<<"$help")
  elif [[ $previous =~ ^--[a-z-]+$ ]] && grep -q -- "^  \(-.,\)\{0,1\}$previous [^ ]" <<<"$help"; then
    takes=$(sed -n "s/^  \(-.,\)\{0,1\}$previous \([^ ]*\).*/\2/p" <<<"$help")
    case $takes in
      *FILE* | *DIR* | *DATABASE*) return ;;
      *\|*) choices=$takes ;;
      ROLE*) choices='reader editor admin' ;;
      ID) choices=$("$program" conversations 2>/dev/null | sed -n 's/^\([^ ]\{1,\}\) .*/\1/p') ;;
    esac
    compopt +o default 2>/dev/null
  elif [[ $command == call ]]; then
    choices=$("$program" tools --scratch /dev/null 2>/dev/null | sed -n 's/^\([a-z_]*\)(.*/\1/p')
  elif [[ -n $command ]]; then
    choices=$(sed -n "s/^  [A-Z]\{1,\} $listed.*/\1/p" <<<"$help")
  else
    choices=$commands
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$typed")
  fi
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "${choices//|/ }" -- "$typed")
}
complete -o default -F _rowtalk rowtalk rowtalk-mcp
