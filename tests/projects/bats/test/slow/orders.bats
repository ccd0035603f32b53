# bats file_tags=slow

adds() { # @test
    [ "${SCENARIO:-}" != skip ] || skip
    [ "$TILL" = open ]
}
