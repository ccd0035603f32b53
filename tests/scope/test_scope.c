/* The contract of os/scope.h, on every platform. Run it in an empty folder; it prints TAP. With
 * arguments it is its own child. */
#include "child.h"
#include "os/scope.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define PART(...) ((const char *const[]){own_path(), __VA_ARGS__, NULL})

enum {
    PATIENCE_MS = 60 * 1000,
};

static OsScope *scope;
static bool failed;

/* What the current command has delivered. */
static struct {
    char output[1024], standard[1024];
    size_t total;
    OsExit exit;
} seen;

static void check(bool holds, const char *condition, int line)
{
    if (!holds)
        printf("# line %d: %s; exit %d/%d; output: %.200s\n", line, condition, seen.exit.kind,
               seen.exit.code, seen.output);
    failed |= !holds;
}

static void start(OsCommand command)
{
    memset(&seen, 0, sizeof seen);
    if (command.env == NULL)
        command.env = own_environment();
    os_scope_start(scope, &command);
}

static OsScopeEventKind next_event(int timeout_ms)
{
    OsScopeEvent event;
    os_scope_wait(scope, timeout_ms, &event);
    char *text = event.kind == OS_SCOPE_STDOUT ? seen.standard : seen.output;
    size_t used = strlen(text);
    if (event.length > 0 && used + event.length < sizeof seen.output)
        memcpy(text + used, event.bytes, event.length);
    seen.total += event.length;
    if (event.kind == OS_SCOPE_EXITED || event.kind == OS_SCOPE_ENDED)
        seen.exit = event.exit;
    return event.kind;
}

static OsScopeEventKind after_output(int timeout_ms)
{
    OsScopeEventKind kind;
    do
        kind = next_event(timeout_ms);
    while (kind == OS_SCOPE_OUTPUT || kind == OS_SCOPE_STDOUT);
    return kind;
}

static void await_line(void)
{
    while (strchr(seen.output, '\n') == NULL && next_event(PATIENCE_MS) == OS_SCOPE_OUTPUT)
        continue;
}

static void finish(void)
{
    CHECK(after_output(PATIENCE_MS) == OS_SCOPE_ENDED);
}

static void run(OsCommand command)
{
    start(command);
    finish();
}

static void end(void)
{
    os_scope_end(scope, 50);
    finish();
}

static long printed_pid(int index)
{
    char *rest = seen.output;
    long pid = 0;
    for (int i = 0; i <= index; i++)
        pid = strtol(rest, &rest, 10);
    if (pid <= 0) {
        printf("Bail out! no pid in: %s\n", seen.output);
        exit(1);
    }
    return pid;
}

static bool dies(long pid)
{
    for (int waited = 0; process_is_alive(pid) && waited < PATIENCE_MS; waited += 10)
        pause_ms(10);
    return !process_is_alive(pid);
}

static void reports_the_exit_status(void)
{
    run((OsCommand){.argv = PART("exit", "42")});
    CHECK(seen.exit.kind == OS_EXITED && seen.exit.code == 42);
    CHECK(seen.exit.leftover_count == 0);
}

static void reports_a_crash(void)
{
    run((OsCommand){.argv = PART("crash")});
    CHECK(seen.exit.kind == OS_SIGNALLED);
    CHECK(strcmp(os_signal_name(seen.exit.code), os_signal_name(-1)) != 0);
}

static void reports_a_missing_program(void)
{
    run((OsCommand){.argv = (const char *const[]){"no-such-program", NULL}});
    CHECK(seen.exit.kind == OS_NOT_STARTED && seen.exit.code == ENOENT);
}

static void passes_arguments_unchanged(void)
{
    run((OsCommand){.argv = PART("echo", "", "a b", "\"", "a\\", "a b\\", "\\\\\"x", "a\\\\b", "*",
                                 "%PATH% $HOME", "\t\n", "ü✓")});
    CHECK(strcmp(seen.output,
                 "[][a b][\"][a\\][a b\\][\\\\\"x][a\\\\b][*][%PATH% $HOME][\t\n][ü✓]") == 0);
}

static void uses_the_given_path_environment_and_folder(void)
{
    char path[1024];
    snprintf(path, sizeof path, "PATH=%s", own_path());
    *strrchr(path, strchr(path, '\\') != NULL ? '\\' : '/') = '\0';
    run((OsCommand){.argv = (const char *const[]){"test_scope", "surroundings", NULL},
                    .env = (const char *const[]){path, "GIVEN=yes", NULL},
                    .cwd = ".."});
    CHECK(strcmp(seen.output, "yes 1") == 0);
    CHECK(remove("../mark") == 0);
}

static void merges_streams_in_order_and_gives_no_input(void)
{
    run((OsCommand){.argv = PART("streams")});
    CHECK(strcmp(seen.output, "one two three") == 0);
}

static void separates_standard_output(void)
{
    run((OsCommand){.argv = PART("streams"), .separate_stdout = true});
    CHECK(strcmp(seen.standard, "one three") == 0 && strcmp(seen.output, "two ") == 0);
}

static void delivers_every_byte(void)
{
    run((OsCommand){.argv = PART("flood")});
    CHECK(seen.total == 4096 * 1024);
}

static void times_out_and_ends_the_tree(void)
{
    start((OsCommand){.argv = PART("tree")});
    await_line();
    CHECK(next_event(50) == OS_SCOPE_QUIET);
    CHECK(process_is_alive(printed_pid(0)) && process_is_alive(printed_pid(1)));
    end();
    CHECK(!process_is_alive(printed_pid(0)) && !process_is_alive(printed_pid(1)));
    CHECK(seen.exit.leftover_count == 0);
}

static void ends_and_names_a_leftover(void)
{
    run((OsCommand){.argv = PART("leave", "hang")});
    char name[64];
    snprintf(name, sizeof name, "test_scope (pid %ld)", printed_pid(0));
    CHECK(seen.exit.kind == OS_EXITED && seen.exit.code == 0);
    CHECK(seen.exit.leftover_count == 1 && strcmp(seen.exit.leftovers, name) == 0);
    CHECK(!process_is_alive(printed_pid(0)));
}

static void keeps_leftovers_until_told(void)
{
    start((OsCommand){.argv = PART("leave", "hang"), .keep_leftovers = true});
    CHECK(after_output(PATIENCE_MS) == OS_SCOPE_EXITED && seen.exit.kind == OS_EXITED);
    CHECK(next_event(400) == OS_SCOPE_QUIET && process_is_alive(printed_pid(0)));
    end();
    CHECK(seen.exit.leftover_count == 0 && !process_is_alive(printed_pid(0)));
}

static void spares_only_a_build_server(void)
{
    const OsProcessPattern server = {"test_scope", "serve"};
    run((OsCommand){.argv = PART("leave", "hang"), .spared = &server, .spared_count = 1});
    CHECK(seen.exit.leftover_count == 1);

    /* The command matches too, and is still no server. */
    run((OsCommand){.argv = PART("leave", "server"), .spared = &server, .spared_count = 1});
    long pid = printed_pid(0);
    CHECK(seen.exit.kind == OS_EXITED && seen.exit.leftover_count == 0);
    run((OsCommand){.argv = PART("exit", "0")});
    CHECK(seen.exit.leftover_count == 0);
    os_scope_free(scope);
    scope = os_scope_new();
    CHECK(process_is_alive(pid));
    process_kill(pid);
}

static void suspends_and_resumes(void)
{
    start((OsCommand){.argv = PART("tick")});
    await_line();
    os_scope_suspend(scope, true);
    CHECK(after_output(300) == OS_SCOPE_QUIET);
    os_scope_suspend(scope, false);
    CHECK(next_event(PATIENCE_MS) == OS_SCOPE_OUTPUT);
    os_scope_suspend(scope, true);
    end();
    os_scope_suspend(scope, false);
}

static void ends_the_tree_when_freed(void)
{
    start((OsCommand){.argv = PART("tree")});
    await_line();
    os_scope_free(scope);
    scope = os_scope_new();
    CHECK(!process_is_alive(printed_pid(0)) && !process_is_alive(printed_pid(1)));
}

static void ends_the_tree_when_its_owner_is_killed(void)
{
    /* Kept, so that only the killed owner's scope can be what ends them. */
    start((OsCommand){.argv = PART("owner"), .keep_leftovers = true});
    await_line();
    process_kill(printed_pid(0));
    CHECK(dies(printed_pid(1)) && dies(printed_pid(2)));
    CHECK(after_output(PATIENCE_MS) == OS_SCOPE_EXITED);
    end();
}

int main(int argc, char **argv)
{
    os_scope_serve_if_asked(argc, argv);
    if (argc > 1)
        return child_play(argc, argv);

#define ROW(function)       \
    {                       \
#function, function \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } tests[] = {
        ROW(reports_the_exit_status),
        ROW(reports_a_crash),
        ROW(reports_a_missing_program),
        ROW(passes_arguments_unchanged),
        ROW(uses_the_given_path_environment_and_folder),
        ROW(merges_streams_in_order_and_gives_no_input),
        ROW(separates_standard_output),
        ROW(delivers_every_byte),
        ROW(times_out_and_ends_the_tree),
        ROW(ends_and_names_a_leftover),
        ROW(keeps_leftovers_until_told),
        ROW(spares_only_a_build_server),
        ROW(suspends_and_resumes),
        ROW(ends_the_tree_when_freed),
        ROW(ends_the_tree_when_its_owner_is_killed),
    };
    const int count = sizeof tests / sizeof tests[0];
    int failures = 0;
    scope = os_scope_new();
    printf("1..%d\n", count);
    for (int i = 0; i < count; i++) {
        failed = false;
        tests[i].run();
        printf("%s %d - %s\n", failed ? "not ok" : "ok", i + 1, tests[i].name);
        fflush(stdout);
        failures += failed;
    }
    os_scope_free(scope);
    return failures > 0;
}
