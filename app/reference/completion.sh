# shellcheck shell=bash
# Completion of gpukg in bash 4.2 and later. The build writes the tables.

# Sets the caller's `commands`, and for the command $1 its `operand`,
# `takes_program` and `options`. An option maps to what its value is.
_gpukg_describe() {
  # @COMMANDS@
  return
}

# Offers `text` (nothing), `file`, `word WORD...` or `words WORD...` for $2.
_gpukg_offer() {
  local before=''
  case $1 in
    file) compopt -o default 2> /dev/null ;;
    word*)
      [[ $1 == words* && $2 == *,* ]] && before=${2%,*},
      mapfile -t COMPREPLY < <(compgen -P "$before" -W "${1#* }" -- "${2#"$before"}")
      ;;
  esac
}

# Completes the program that starts at word $1.
_gpukg_program() {
  if declare -F _command_offset > /dev/null; then
    _command_offset "$1"
  elif (($1 == COMP_CWORD)); then
    mapfile -t COMPREPLY < <(compgen -c -- "${COMP_WORDS[$1]}")
  else
    _gpukg_offer file
  fi
}

_gpukg() {
  local commands='' operand=text takes_program=no at typed=${2-}
  local -A options=()
  COMPREPLY=()
  _gpukg_describe "${COMP_WORDS[1]}"
  if ((COMP_CWORD == 1)); then
    _gpukg_offer "word $commands --help --version" "$typed"
    return
  elif [[ $COMP_CWORD == 2 && ${COMP_WORDS[1]} == help ]]; then
    _gpukg_offer "word $commands" "$typed"
    return
  fi
  for ((at = 2; at < COMP_CWORD; ++at)); do
    if [[ ${COMP_WORDS[at]} == -- && $takes_program == yes ]]; then
      _gpukg_program $((at + 1))
      return
    elif [[ ${COMP_WORDS[at]} == -- ]]; then
      _gpukg_offer "$operand"
      return
    fi
  done
  # bash makes = and : words of their own, so step back to the value's start.
  at=$COMP_CWORD
  [[ ${COMP_WORDS[at]} == [=:] ]] && ((++at))
  while [[ ${COMP_WORDS[at - 1]} == [=:] && ${COMP_WORDS[at - 2]} != --* ]]; do
    ((at -= 2, at > 2)) || return 0
  done
  [[ ${COMP_WORDS[at - 1]} == = ]] && ((--at))
  local value=${options[${COMP_WORDS[at - 1]:-none}]-}
  if [[ $value ]]; then
    _gpukg_offer "$value" "$typed"
  elif [[ $typed == -* ]]; then
    _gpukg_offer "word ${!options[*]}" "$typed"
  else
    _gpukg_offer "$operand"
  fi
}

complete -F _gpukg gpukg
