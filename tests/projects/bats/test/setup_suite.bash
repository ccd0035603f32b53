setup_suite() {
    export TILL=open
}
