#!/bin/bash
# The GitHub Action (action.yml): puts proctor on the job's PATH, and runs it.
set -euo pipefail
folder=$RUNNER_TEMP/proctor
mkdir -p "$folder/bin"
case $INPUT_ARCHIVE in
*.zip) unzip -oq "$INPUT_ARCHIVE" -d "$folder/bin" ;;
?*) tar -xzf "$INPUT_ARCHIVE" -C "$folder" --strip-components 1 ;;
*)
    if ! compgen -G "$folder/bin/proctor*" >/dev/null; then
        make -C "$GITHUB_ACTION_PATH"
        cmake --install "$GITHUB_ACTION_PATH/build" --prefix "$folder"
    fi
    ;;
esac
echo "$folder/bin" >>"$GITHUB_PATH"
[ -n "$INPUT_ARGUMENTS" ] || exit 0

# xargs knows quotes, and expands nothing.
xargs printf '%s\0' <<<"$INPUT_ARGUMENTS" >"$folder/words"
words=()
while IFS= read -r -d '' word; do words+=("$word"); done <"$folder/words"
exec "$folder/bin/proctor" -C "$INPUT_FOLDER" "${words[@]}"
