# shellcheck shell=bash
# Completion of detcheck for bash. The program itself says what may come next.

_detcheck() {
    local line=${COMP_LINE:0:COMP_POINT} piece=$2 words=() paths offer i

    # Bash also splits at = and :, so the pieces that no space parts are joined again.
    for ((i = 0; i <= COMP_CWORD; i++)); do
        [[ i -gt 0 && $line != [[:space:]]* ]] || words+=("")
        line=${line#"${line%%[![:space:]]*}"}
        words[-1]+=${line:0:${#COMP_WORDS[i]}}
        line=${line:${#COMP_WORDS[i]}}
    done
    words[-1]=${words[-1]//[\'\"]/}
    local kept=${words[-1]%"$piece"}

    COMPREPLY=()
    {
        read -r paths
        while IFS=$'\t' read -r offer _; do
            COMPREPLY+=("${offer#"$kept"}")
        done
    } < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)

    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
    case $paths in
    files) paths=-f ;;
    folders) paths=-d ;;
    programs) paths=-c ;;
    *) return 0 ;;
    esac
    compopt -o filenames
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$paths" -- "$piece")
}

complete -F _detcheck detcheck
