#include "report/explanations.h"

const MutationExplanation MUTATION_EXPLANATIONS[] = {
    {"baseline-red",
     SEVERITY_UNTRUSTED,
     {"The tests do not pass on the unchanged code, so a failure would say nothing about a mutant.",
      "Make `proctor run` pass. If it does, the tests may write outside the workspace and the home "
      "folder: name those folders in `mutate.private`."}},
    {"baseline-empty",
     SEVERITY_UNTRUSTED,
     {"No test was executed on the unchanged code.",
      "Check that `--lane` or `mutate.lanes` names suites that run tests here."}},
    {"baseline-flaky",
     SEVERITY_UNTRUSTED,
     {"A test gave two different results on the unchanged code.",
      "Its failures would count as kills. Mend it, or put it in `quarantine`."}},
    {"baseline-touchy",
     SEVERITY_UNTRUSTED,
     {"The tests fail on an edit that changes no behaviour.",
      "A formatter or a linter among them would seem to kill every mutant. Leave its suite out "
      "with `--lane` or `mutate.lanes`, or have your script skip it where PROCTOR_ONLY_TESTS is "
      "set."}},
    {"baseline-crowded",
     SEVERITY_UNTRUSTED,
     {"Tests that share the machine's network fail when they run beside each other.",
      "Run one mutant at a time, with `-j 1`."}},
    {"baseline-lost",
     SEVERITY_UNTRUSTED,
     {"The unchanged code stopped passing during the run.",
      "A mutant may have damaged something that the tests share, such as a database. The kills "
      "since the last pass are unmeasured. Repair it, and run again."}},
    {"mutants-not-loaded",
     SEVERITY_UNTRUSTED,
     {"The tests pass even when the mutated files are broken.",
      "They may use an installed copy, or an old build. Make the suite build and load the code in "
      "the workspace."}},
    {"no-mutants",
     SEVERITY_UNTRUSTED,
     {"The files and lines that were chosen have no mutant.",
      "By default those are the lines that this branch changed. Name files, or give `--all` or "
      "another `--base`. The notes say which files were left out."}},
    {"nothing-tested",
     SEVERITY_UNTRUSTED,
     {"No mutant came as far as the tests.",
      "Each was uncompilable, inactive or unmeasured; `-v` gives the reasons."}},
    {"unreadable",
     SEVERITY_UNTRUSTED,
     {"A file that was to be mutated cannot be read as source code.",
      "Correct the file, or add it to `mutate.exclude`."}},
    {"excuse-without-reason",
     SEVERITY_FAILED,
     {"A MUTANT_SURVIVES comment lacks its kind or its reason.",
      "It excuses nothing. Write MUTANT_SURVIVES(equivalent): REASON, or "
      "MUTANT_SURVIVES(unreachable): REASON."}},
    {"excuse-unused",
     SEVERITY_FAILED,
     {"A MUTANT_SURVIVES comment has no survivor to excuse.",
      "Its statement has no mutant, or the tests notice them all. Delete the comment, or put it "
      "directly above the statement that you mean."}},
    {NULL},
};
