#compdef proctor
_proctor() {
    local -a candidates
    candidates=(${(f)"$(proctor generate candidates -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
    compadd -a candidates || _files
}
if [[ $funcstack[1] == _proctor ]]; then _proctor; else compdef _proctor proctor; fi
