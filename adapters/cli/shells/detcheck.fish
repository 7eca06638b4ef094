# Completion of detcheck for fish. The program itself says what may come next.

function __detcheck_complete
    set -l words (commandline -opc)
    set -l token (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    set -l answer ($program --complete $words (string trim -c "'\"" -- "$token") 2>/dev/null)
    string join \n -- $answer[2..]

    set -l kept (string match -r '^.*=' -- "$token")
    set -l path (string replace -r '^.*=' '' -- "$token")
    switch "$answer[1]"
        case files
            string join \n -- "$kept"(__fish_complete_path "$path")
        case folders
            string join \n -- "$kept"(__fish_complete_directories "$path")
        case programs
            string join \n -- "$kept"(complete -C "$path")
    end
end

complete -c detcheck -f -a '(__detcheck_complete)'
