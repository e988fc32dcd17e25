# shellcheck shell=bash
# Bash completion for sectorlab. It reads commands, options and names from the program itself, and
# leaves whatever else is wanted to the shell's own completion of files.

# The first word of each row of one of the program's lists.
_sectorlab_names() {
  "$@" 2>/dev/null | sed -n '/^name /d; s/^\([a-z][^ ]*\) .*/\1/p'
}

# What can follow an option, from its line of --help. Nothing, if it may be a file.
_sectorlab_values() {
  local program=$1 option=$2 form=$3 meaning=$4
  case $option:$form in
  --gpu:*) _sectorlab_names "$program" gpus ;;
  *:KEY=*) "$program" gpus t4 2>/dev/null | sed -n 's/^\([a-z0-9_]*\.[^ ]*\) =.*/\1=/p' ;;
  *:BLOCK=*) printf '%s= ' merge arbiter hash hash.{l1-set,l2-slice,l2-set,dram} replacement{,.l1,.l2} ;;
  *\|*) echo "${form//|/ }" ;;
  *:FORMAT | *:MAP | *MODE) sed 's/.* as //; s/;.*//; s/(default)//; s/,\| or / /g' <<<"$meaning" ;;
  esac
}

# What the usage line's operands can be, besides files.
_sectorlab_operands() {
  local program=$1 usage=$2
  [[ $usage == *@(INPUT|KERNEL|' kernels ')* ]] && _sectorlab_names "$program" kernels
  [[ $usage == *@(STUDY|' studies ')* ]] && _sectorlab_names "$program" studies
  [[ $usage == *' gpus '* ]] && _sectorlab_names "$program" gpus
  [[ $usage == *BLOCK* ]] && echo merge arbiter hash replacement
}

_sectorlab() {
  local program=${1/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local command=() help listed words='' option form meaning
  COMPREPLY=()
  # A help text lists commands, a command's actions, or options.
  while help=$("$program" "${command[@]}" --help 2>/dev/null) || return 0; do
    listed=$(sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p' <<<"$help")
    if [[ -z $listed ]] || ((${#command[@]} + 1 == COMP_CWORD)); then break; fi
    command+=("${COMP_WORDS[${#command[@]} + 1]}")
    grep -qxF -e "${command[-1]}" <<<"$listed" || return 0
  done
  # The shell makes a word of each equals sign.
  [[ $word == = ]] && word=''
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
  read -r option form meaning < <(awk -v option="$before" \
    '/^  -[^ ]+ [^ ]/ && $1 == option' <<<"$help")
  if [[ -n $option ]]; then
    words=$(_sectorlab_values "$program" "$option" "$form" "$meaning")
  elif [[ $word == -* ]]; then
    words="--help $(sed -n 's/^  \(-[^ ]*\) .*/\1/p' <<<"$help")"
    ((${#command[@]})) || words+=' --version'
  elif [[ -n $listed ]]; then
    words=$listed
  elif [[ ${COMP_WORDS[COMP_CWORD]} != = && ${COMP_WORDS[COMP_CWORD - 1]} != = ]]; then
    words=$(_sectorlab_operands "$program" "$(grep '^usage:' <<<"$help")")
    mapfile -t COMPREPLY < <(compgen -f -- "$word")
    compopt -o filenames 2>/dev/null
  fi
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$words" -- "$word")
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
  return 0
}

complete -o default -F _sectorlab sectorlab
