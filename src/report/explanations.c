#include "report/explanations.h"

static const Explanation explanations[FINDING_CODE_COUNT] = {
    [FINDING_TEST_FAILED] =
        {"A test failed.",
         "Its message and the command that reruns it are in the output and in failures.md. No "
         "policy excuses it; a known flaky test can get a dated `quarantine` entry."},
    [FINDING_EXIT_STATUS] =
        {"The command exited with a status other than 0, and no failed test explains that.",
         "Look at the end of its log: something failed before, after or beside the tests, such as "
         "a coverage limit or a leak checker."},
    [FINDING_CRASHED] =
        {"A signal ended the command.",
         "The tests left unfinished are the first suspects. `proctor run --attach SUITE` gives a "
         "debugger the terminal. SIGKILL often means that memory ran out."},
    [FINDING_TIMEOUT] = {"The suite, or one of its tests, ran out of time.",
                         "The end of the log shows where it stood, with stack traces where the "
                         "runtime gives them. If it is only slow, raise `timeout`."},
    [FINDING_RUN_ERROR] = {"The report holds an error outside any test.",
                           "A fixture, an import or the test host broke, so tests may not have "
                           "run. Mend this before the failed tests."},
    [FINDING_LOG_MATCH] =
        {"A line of the output or of the log matches a `fail-on-log` pattern.",
         "Mend what the line reports. If the line is harmless, make the pattern narrower."},
    [FINDING_SETUP_FAILED] =
        {"A `setup` or `teardown` failed, or an entry of `files` could not be put in place.",
         "Its output is in console.log. After a failed setup no test of the suite runs, and the "
         "teardown still does."},
    [FINDING_BUILD_FAILED] = {"A build failed.",
                              "The compiler's last lines are shown, and all of them are in "
                              "console.log. No older binary is tested in its place."},
    [FINDING_NOT_STARTED] = {"The command could not start, a suite that it needs did not pass, or "
                             "the run ended before its turn.",
                             "`proctor check` names missing tools, and how to get them."},
    [FINDING_NO_RESULTS] = {"The command wrote no report.",
                            "Either it left before it had written one, or it writes to another "
                            "place than `results.from` says."},
    [FINDING_STALE_RESULTS] = {"The only report is one that this run did not write.",
                               "A cache may have skipped the tests, or the command failed to start "
                               "them. Make it write its report on every run."},
    [FINDING_INCOMPLETE_RESULTS] = {"A report is cut short or malformed, a process left early with "
                                    "status 0, or the run was killed outright.",
                                    "Tests after that point never ran. Look for a call to exit in "
                                    "the last test that began, or in the code under test."},
    [FINDING_FOREIGN_RESULTS] =
        {"The report is about tests that are not in this tree: not one of them is in its source. "
         "Or Python's tests ran on an installed copy of the project that differs from src/.",
         "Look for a build of another checkout or branch, or a report that was copied from "
         "elsewhere. A suite that is meant to run such tests can have "
         "`policy: {foreign-results: allow}`."},
    [FINDING_EVIDENCE_LOST] = {"proctor could not keep or show some of the evidence.",
                               "The disk is full, a pipe was closed, or a test removed the bundle. "
                               "Mend that, and run again."},
    [FINDING_NO_TESTS] =
        {"Nothing was executed: no test was found, none was selected, or all were skipped.",
         "Check the filter's spelling, and that the tests are built. A suite that may be empty can "
         "have `policy: {no-tests: allow}`."},
    [FINDING_TOO_FEW_TESTS] = {"Fewer tests were executed than `min-tests` asks for.",
                               "Skipped and quarantined tests do not count. Find the missing ones, "
                               "or lower the floor if they were removed on purpose."},
    [FINDING_INCONCLUSIVE] = {"A test ran and gave no answer.",
                              "Give it what it lacks. If it needs a key that not everyone has, "
                              "declare it under `optional`."},
    [FINDING_FLAKY] = {"A test or suite passed only on a retry.",
                       "`proctor run --repeat N` helps to bring the failure out, and `proctor "
                       "history --flaky` lists such tests."},
    [FINDING_QUARANTINED] =
        {"A test failed while in quarantine, or a `quarantine` entry matches no test.",
         "The test blocks again after its `until` date. Mend it and remove the entry."},
    [FINDING_ORPHANS] = {"The command left processes running, which proctor ended.",
                         "End them in the test. A server that the tests share belongs in `setup`, "
                         "and then lives until `teardown`."},
    [FINDING_TESTS_VANISHED] = {"Tests of the last passed full run are gone.",
                                "If they were removed on purpose, the next passed run forgets "
                                "them, and so does `proctor history reset-baseline`."},
    [FINDING_MEMORY_LIMIT] = {"The suite's peak memory was over its `fail` budget.",
                              "Find what holds the memory, or raise the budget. `proctor history "
                              "--suggest` proposes one from past runs."},
    [FINDING_MEMORY_WARNING] =
        {"The suite's peak memory was over its `warn` budget.",
         "It is nearing the budget that fails it. diagnostics.json in the bundle has the figures."},
    [FINDING_BOUNDARY] = {"A test did what its lane's `forbid` rules out.",
                          "Move the test to a lane that permits it, replace that dependency with a "
                          "double, or add an exception under `allow`."},
    [FINDING_METRIC] =
        {"A benchmark's figure failed its gate, or coverage is under `coverage.min`.",
         "Compare the figure with its limit or its past runs. If the change is "
         "meant, move the limit or renew the baseline."},
    [FINDING_ARTIFACT] =
        {"A built file failed a check under `artifacts`.",
         "The message says what the file holds instead. Mend the build, or the expectation."},
    [FINDING_UNMEASURED] =
        {"A declared budget, boundary or gate, or the coverage asked for, could not be measured.",
         "What was not measured never passes. Where a system cannot measure it, "
         "`policy: {unmeasured: warn}` accepts that aloud."},
    [FINDING_CONTENDED] = {"A process named in `conflicts` appeared while the suite ran.",
                           "Its results are no evidence either way, failures included. Close that "
                           "program, and run again."},
    [FINDING_SHARD_MISMATCH] =
        {"The bundles given to `merge` do not add up to one whole run.",
         "A shard is missing, repeated, damaged or unfinished, or had another plan or other "
         "files. Run that shard again from the same commit, with the same options."},
    [FINDING_STALE_BUILD] =
        {"The build does not match its inputs, and --no-build forbids a new one.",
         "Run `proctor build`, or leave out --no-build."},
    [FINDING_LOCK_BUSY] =
        {"A lock, a placed file or a conflicting process was in the way for longer than "
         "--lock-wait.",
         "`proctor status` shows who holds it. Wait, stop that run, or raise --lock-wait."},
    [FINDING_WORKSPACE_CHANGED] =
        {"Tracked files, the index, HEAD or the branch changed during the run.",
         "If a test did it, mend the test or set `workspace.mode` to restore or isolate. List "
         "paths that tests may write under `workspace.writable`."},
    [FINDING_WORKSPACE_LITTER] =
        {"The run left untracked files, or moved other refs.",
         "Make the tests write to $PROCTOR_OUT, or let git ignore those files."},
    [FINDING_DIRTY_WORKSPACE] = {"`require-clean` or `require-pushed` does not hold.",
                                 "Commit, or push, in each repository that the message names."},
    [FINDING_WORKSPACE_UNPROTECTED] =
        {"The snapshot, backup or private view that was asked for cannot be made.",
         "No test ran, so nothing is at risk. Remove the cause that the message names; where "
         "`isolate` is not to be had, use `copy`."},
    [FINDING_RESTORE_FAILED] =
        {"The workspace, or a placed file, could not be put back.",
         "The originals are kept. Remove the cause, and run `proctor recover`."},
    [FINDING_OUT_OF_DATE] = {"A generator changed the files listed in `regenerates`.",
                             "Run the generator, and commit what it writes."},
};

const Explanation *explanation_of(FindingCode code)
{
    return &explanations[code];
}
