function __proctor_candidates
    set -l words (commandline -opc)
    set -l typed (commandline -ct | string unescape)
    proctor generate candidates -- $words[2..] "$typed" 2>/dev/null
end
complete -c proctor -a '(__proctor_candidates)'
