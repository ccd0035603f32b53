setup_file() {
    [ "${SCENARIO:-}" != fixture ]
}

setup() {
    [ "${SCENARIO:-}" != skip ] || skip "not today"
}

@test "adds" {
    [ "${SCENARIO:-}" != fail ]
}

# bats test_tags=risky
@test "ends" {
    case ${SCENARIO:-} in
    exit) exit 0 ;;
    exec) exec true ;;
    hang) sleep 1000 ;;
    esac
}

@test "says \"hi\", (twice) for \$5" {
    [ "$TILL" = open ]
}

@test 'a.*b|[c] # skip in 5ms' {
    [ "$TILL" = open ]
}

@test "a.*b" {
    [ "$TILL" = open ]
}

@test "opens the $TILL till" {
    [ "$TILL" = open ]
}
