/* cargo_output.h: reads what `cargo test --message-format=json` prints, both streams in one file.
 *
 * Test programs often share test names, so a case is named PROGRAM::NAME. The program is PACKAGE
 * for its library, PACKAGE/doc, or PACKAGE/KIND/TARGET, such as "shop/test/orders". */
#ifndef RUNNERS_RUST_CARGO_OUTPUT_H
#define RUNNERS_RUST_CARGO_OUTPUT_H

#include "model/report.h"

#include <glib.h>

typedef struct {
    char *id;
    char *package;
    const char *kind; /* "lib", "doc", "bin", "test", "example" or "bench" */
    char *target;
    char *source;     /* Its root file. */
    char *executable; /* NULL for doc tests. */
    char *features;   /* With commas between. */
} CargoProgram;

/* A program that has a harness of its own is one case, named as the program is. */
gboolean cargo_program_is_one_case(const CargoProgram *program);

/* What one program printed. */
typedef struct {
    const CargoProgram *program;
    const GString *text;
    gboolean failed;    /* Cargo said so. */
    const char *ending; /* NULL, or Cargo's words, such as "signal: 6, SIGABRT: ...". */
    gboolean is_last;
} CargoSection;

typedef void (*CargoVisit)(const CargoSection *section, gpointer data);

/* Calls `visit`, which may be NULL, for each program that ran. Returns every CargoProgram * that
 * was built. Sets `*build_failed`, which may be NULL. */
GPtrArray *cargo_output_read(const char *path, CargoVisit visit, gpointer data,
                             gboolean *build_failed);

/* Adds a case of the program, from the name that the program gives it. */
TestCase *cargo_add_case(Report *report, const CargoProgram *program, const TestCase *own);
TestCase *cargo_add_whole_program(Report *report, const CargoProgram *program, CaseStatus status);
/* Adds the cases in the program's answer to --list. */
void cargo_add_listed(Report *report, const CargoProgram *program, const char *text);

#endif
