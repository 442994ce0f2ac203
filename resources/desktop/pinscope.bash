# shellcheck shell=bash
# Bash completion. It asks pinscope for its commands, options and names, so it cannot fall behind.
_pinscope() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} choices
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n '/^Subcommands/I,$s/^  \([a-z]\+\)  .*/\1/p')
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        [[ $previous != -- ]] || choices=$(compgen -c -- "$current")
    elif [[ $current == -* ]]; then
        choices=$("$program" "$command" --help 2> /dev/null | grep -oE -- '--[a-z][a-z-]+')
    else
        case $previous in
            -k | --kernel) choices=$("$program" lab --list | sed '1d; /^$/,$d' | awk '{print $1}') ;;
            -m | --mode | --download-mode) choices=$("$program" lab --list | sed '1,/^$/d' | awk 'NR > 1 {print $1}') ;;
            --host) choices=$(sed -n 's/^\s*Host\s//Ip' ~/.ssh/config 2> /dev/null | tr -s ' \t' '\n' | grep -E '^[[:alnum:]_.@-]+$') ;;
            --sections) choices="summary steps findings charts tables notes" ;;
            --capture) choices="profiler-api range= signal" ;;
            --format) choices="text json csv md html pdf svg perfetto" ;;
            lesson) choices=$("$program" lesson 2> /dev/null | awk 'NR > 1 {print $1}') ;;
        esac
    fi
    # In a list, only what follows the last comma is completed.
    local last=${current##*,}
    mapfile -t COMPREPLY < <(compgen -P "${current%"$last"}" -W "${choices:-}" -- "$last")
}
complete -o default -F _pinscope pinscope
