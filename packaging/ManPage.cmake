# Fills @OPTIONS@ and @COMMANDS@ in TEMPLATE from what PROGRAM --help prints, so that the page
# cannot fall behind the program, and writes PAGE.gz.

# Sets `out` to the entries under one heading of a help text, each as "term<TAB>description".
function(entries_under heading help out)
  string(REGEX MATCH "\n${heading}[^\n]*:\n(  [^\n]*\n)+" block "${help}")
  string(REGEX REPLACE "^\n[^\n]*:\n" "\n" block "${block}")
  string(REGEX REPLACE "\n   +" "  " block "${block}") # After a long term, the text is on the next line.
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n\\1\t" block "${block}")
  set(${out} "${block}" PARENT_SCOPE)
endfunction()

function(as_roff entries out)
  string(REPLACE "\\" "\\e" entries "${entries}")
  string(REPLACE "-" "\\-" entries "${entries}")
  string(REGEX REPLACE "\n([^\t\n]+)\t([^\n]*)" ".TP\n\\\\fB\\1\\\\fR\n\\\\&\\2\n" entries "${entries}")
  string(STRIP "${entries}" entries)
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()

function(help_of out)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  set(${out} "${help}" PARENT_SCOPE)
endfunction()

help_of(help)
string(REGEX REPLACE "\n+[A-Z]+:\n| Needs: [^\n]*\n" "\n" help "${help}") # One list for all groups.
entries_under(Options "${help}" options)
as_roff("${options}" OPTIONS)

entries_under(Commands "${help}" commands)
string(REGEX MATCHALL "\n[a-z-]+" names "${commands}")
foreach(name IN LISTS names)
  string(STRIP "${name}" name)
  help_of(help ${name})
  string(REGEX MATCH "^([^\n]*)\nUsage: ([^\n]*)" unused "${help}")
  as_roff("\n${CMAKE_MATCH_2}\t${CMAKE_MATCH_1}." command)
  entries_under(Positionals "${help}" positionals)
  entries_under(Options "${help}" options)
  string(REGEX REPLACE "\n-h,--help[^\n]*" "" options "${options}")
  string(REGEX REPLACE " REQUIRED|\n$" "" positionals "${positionals}")
  as_roff("${positionals}${options}" details)
  string(APPEND COMMANDS "${command}\n")
  if(details)
    string(APPEND COMMANDS ".RS\n${details}\n.RE\n")
  endif()
endforeach()
string(STRIP "${COMMANDS}" COMMANDS)

configure_file(${TEMPLATE} ${PAGE} @ONLY)
file(ARCHIVE_CREATE OUTPUT ${PAGE}.gz PATHS ${PAGE} FORMAT raw COMPRESSION GZip)
