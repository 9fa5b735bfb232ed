#compdef rowtalk rowtalk-mcp
# The words come from --help, and so always fit the program.

setopt local_options extended_glob
local program=${~words[1]} word line command
local -a help commands options choices match mbegin mend

# Adds to `help` the lines of --help, each entry on one line.
_rowtalk_read_help() {
  local text=$($program $@ --help 2>/dev/null)
  help+=("${(@f)${text//$'\n'   ##/  }}")
}

_rowtalk_read_help
for line in ${help[${help[(i)Commands*]}+1,${help[(i)Examples*]}-1]}; do
  [[ $line == (#b)'  '([a-z-]##)'  '\ #(*) ]] && commands+=("$match[1]:$match[2]")
done
for word in ${words[2,CURRENT-1]}; do
  if [[ -z $command && -n ${commands[(r)${(b)word}:*]} ]]; then
    command=$word
    _rowtalk_read_help $command
  fi
done

local previous=${words[CURRENT-1]} takes
[[ $PREFIX == --*=* ]] && previous=${PREFIX%%=*} && compset -P 1 '*='

# An argument that takes one of some words shows them as a|b|c.
for line in $help; do
  if [[ $line == (#b)'  '(-?,|)(--[a-z-]##)(' '[^ ]##|)(' '[^ ]##|)'  '\ #(*) ]]; then
    options+=("$match[2]:$match[5]")
    [[ $previous == ($match[2]|${match[1]%,}) ]] && takes=${match[3]# }
  elif [[ $line == (#b)'  '[A-Z]##' '([a-z-]##\|[a-z\|-]##)* ]]; then
    choices=(${(s:|:)match[1]})
  fi
done

if [[ $PREFIX == -* ]]; then
  _describe option options
elif [[ -n $takes ]]; then
  case $takes in
    *(FILE|DIR|DATABASE)*) _files ;;
    *\|*) compadd -- ${(s:|:)takes} ;;
    ROLE*) compadd reader editor admin ;;
    ID) compadd -- ${${${(f)"$($program conversations 2>/dev/null)"}:# *}%% *} ;;
  esac
elif [[ $command == call ]]; then
  compadd -- ${${${(f)"$($program tools --scratch /dev/null 2>/dev/null)"}:# *}%%\(*}
elif (( $#choices )); then
  compadd -a choices
else
  [[ -z $command ]] && _describe command commands
  _files
fi
