#compdef gpukg
# Completion of gpukg in zsh. The build writes the tables.

_gpukg_named_file() {
  if compset -P '*='; then
    _files
  else
    _message 'IRI='
  fi
}

_gpukg() {
  local -a subcommands specs
  local takes_program=no
  local -i dashes=$words[(i)--]
  # @COMMANDS@
  if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then
    compadd -- --help --version
  elif ((CURRENT == 2)) || [[ $CURRENT == 3 && $words[2] == help ]]; then
    subcommands+=('help:Describe a command')
    _describe command subcommands
  elif [[ $takes_program == yes ]] && ((dashes < CURRENT)); then
    shift $dashes words
    ((CURRENT -= dashes))
    _normal
  elif (($#specs)); then
    shift words
    ((CURRENT -= 1))
    _arguments -S : $specs '--help[Describe the command]'
  fi
}

_gpukg "$@"
