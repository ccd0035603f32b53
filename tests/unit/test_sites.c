#include "report/mutation.h"
#include "source/sites/file_mutants.h"
#include "source/sites/sites.h"
#include "tree/file_role.h"

#include <string.h>

static MutationResult *found_in(const char *path, const char *bytes, gsize length)
{
    g_autoptr(SourceFile) source = source_from_bytes(path, bytes, length, NULL);
    g_assert_true(source_parse(source, NULL));
    MutationResult *result = mutation_result_new();
    file_mutants_find(source, &(FileScope){0}, result);
    return result;
}

static MutationResult *found(const char *path, const char *text)
{
    return found_in(path, text, strlen(text));
}

static Mutant *mutant_at(const MutationResult *result, guint index)
{
    g_assert_cmpuint(index, <, result->mutants->len);
    return result->mutants->pdata[index];
}

typedef struct {
    const char *path, *text;
    const char *operators; /* Those to look at; NULL is all. */
    const char *mutants;   /* "original: replacement", with " | " between them. */
} Row;

static void check_rows(const Row *rows, gsize count)
{
    for (const Row *row = rows; row < rows + count; row++) {
        g_autoptr(MutationResult) result = found(row->path, row->text);
        g_autoptr(GString) shown = g_string_new(NULL);
        for (guint i = 0; i < result->mutants->len; i++) {
            const Mutant *mutant = mutant_at(result, i);
            if (row->operators != NULL &&
                strstr(row->operators, mutant_operator_name(mutant->operator_)) == NULL)
                continue;
            g_string_append_printf(shown, "%s%s: %s", shown->len > 0 ? " | " : "",
                                   mutant->operator_ == OPERATOR_BODY ? "body" : mutant->original,
                                   mutant->replacement);
        }
        if (strcmp(shown->str, row->mutants) != 0) {
            g_test_message("%s: %s\n   found: %s\n  wanted: %s", row->path, row->text, shown->str,
                           row->mutants);
            g_test_fail();
        }
    }
}

static void test_operators__in_every_language(void)
{
    static const Row rows[] = {
        {"a.c", "int f(int a) { if (a < 2 && b) g(); return a * b; }", NULL,
         "body: { return 0; } | a < 2 && b: 1 | a < 2 && b: 0 | <: <= | <: >= | 2: 3 | &&: || | "
         "g();: ; | a * b: 0 | *: /"},
        {"a.cpp", "bool A::f() const { n++; return !v.empty(); }", NULL,
         "body: { return true; } | body: { return false; } | n++;: ; | ++: -- | "
         "!v.empty(): true | !v.empty(): false | !v.empty(): v.empty()"},
        {"a.cs", "class A { string P => name; async Task F() { await G(true); n -= m; } }", NULL,
         "name: \"\" | body: {} | await G(true);: ; | true: false | n -= m;: ; | -=: +="},
        {"a.dart", "int f(int a) { while (a.b >= c) { a.d(); } return a ~/ e; }", NULL,
         "body: { return 0; } | a.b >= c: false | >=: > | >=: < | a.d();: ; | a ~/ e: 0 | ~/: *"},
        {"a.go", "package a\nfunc f(t T) (T, error) { if a == b { g() }; return t, err }", NULL,
         "body: { return *new(T), nil; | a == b: true || (a == b) | a == b: false && (a == b) | "
         "==: != | g(): if false { g() } | return: return *new(T), err; return | "
         "return: return t, nil; return"},
        {"A.java", "class A { T f() { while (a != b) g(); return t; } }", NULL,
         "body: { return null; } | a != b: false && (a != b) | !=: == | g();: ; | t: null"},
        {"a.js", "const f = (a) => (a === b ? -c : d % e);", NULL,
         "(a === b ? -c : d % e): undefined | a === b: true | a === b: false | ===: !== | -c: c | "
         "%: *"},
        {"a.py", "def f(a):\n    'doc'\n    g()\n    return a is None or not b\n", NULL,
         "body: return None\n | g(): pass | a is None or not b: None | is: is not | or: and | "
         "not b: b"},
        {"a.rs", "fn f() -> Option<T> { for i in a..=b { g(i)?; } h() }", NULL,
         "body: { None } | ..=: .. | g(i)?;: if false { g(i)?; }"},
        {"a.ts", "async function f(): Promise<number> { g(); return n; }", NULL,
         "body: { return 0; } | g();: ; | n: 0"},
        {"a.tsx", "function A() { return <b>{a && c}</b>; }", NULL,
         "<b>{a && c}</b>: undefined as any | &&: ||"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

static void test_constants__stay_in_range_and_keep_their_form(void)
{
    static const Row rows[] = {
        {"a.c", "#define MOST (10) // x\n#define SUM 1 + 2\nint a[3] = {0xFF, 255u, 0644};", NULL,
         "10: 11 | 0xFF: 0xFE | 255u: 254u | 0644: 0645"},
        {"a.rs", "const A: f = f(1_000, 0_usize, 1.0, 1e-9, t.0, [2; 4]);", NULL,
         "1_000: 1001 | 0_usize: 1usize | 1.0: 2.0 | 1e-9: 2e-9 | 2: 3"},
        {"a.py", "A = 99999999999999999999999\nB = .5\nC = {1: True}\n", NULL,
         ".5: 1.5 | True: False"},
        {"a.js", "function f() { return 'x'; } function g() { return ''; }", NULL,
         "'x': \"\" | '': \"mutant\""},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

static void test_replacements__suit_the_compiler(void)
{
    static const Row rows[] = {
        {"a.c", "int a = b+-c, d = e**f;", "arithmetic", "+: -  | -c: c | *: / "},
        {"a.js", "function f() { return!a }", "negation", "!a:  a"},
        {"a.c", "void f(char *p, char *q) { n = p - q; }", "arithmetic", ""},
        {"a.c", "Point f() { return p; } long int g() { return n; }", NULL, "p: (Point){0} | n: 0"},
        {"a.c", "struct p f(void) { return q; }", NULL, "q: (struct p){0}"},
        {"a.c", "void f() { if ((p = g()) != q) h(); }", "condition",
         "(p = g()) != q: ((p = g()) != q) || 1 | (p = g()) != q: ((p = g()) != q) && 0"},
        {"a.cpp", "void f() { out << a; b = c << 2; }", "arithmetic", "<<: >>"},
        {"a.cs", "class A { int F(out int a) { int b; b = c; a = b; G(out b); b += c; } }",
         "statement body", "b += c;: ;"},
        {"a.cs", "class A { void F() { if (!(o is T t)) return; if (o is U u && u.B) G(); } }",
         "condition logic negation",
         "!(o is T t): (!(o is T t)) || true | o is U u && u.B: (o is U u && u.B) && false"},
        {"A.java", "class A { final int a; A(String s) { this.a = b; c = s + d + e; } }", NULL,
         "c = s + d + e;: ;"},
        {"a.py", "def f(b):\n    a = '%s' % b\n    a = g(a)\n    b = a\n", "statement arithmetic",
         "a = g(a): pass | b = a: pass"},
        {"a.py", "if f(a,\n     b):\n    pass\n", NULL,
         "f(a,\n     b): (True\n) | f(a,\n     b): (False\n)"},
        {"a.dart", "void f(int? a) { if (a == null) return; g(a); }", "condition negation",
         "a == null: (a == null) || true"},
        {"a.dart", "void f() { g(H<int>(a)); b = c<d; }", "boundary", "<: <="},
        {"a.dart", "bool f() => o is A && b == o.b && c == o.c;", "logic", ""},
        {"a.js", "class A extends B { constructor() { super(); g(); } }", NULL, "g();: ;"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

static void test_left_out__logging_equivalents_and_tests(void)
{
    static const Row rows[] = {
        {"a.c", "void f() { if (n > 1) fprintf(stderr, \"%d\", n + 1); assert(a < b); free(p); }",
         NULL, ""},
        {"a.c", "enum { A = 1 }; int s = sizeof(a + 1); S z = {0};\n#if A > 1\n#endif\n", NULL, ""},
        {"a.c", "void f() { do { switch (a) { case 1: break; } } while (0); }",
         "constant condition", ""},
        {"a.c", "int f() { if (x > m) m = x; return a < b ? a : b; }", "boundary", ""},
        {"a.c", "int f() { if (x > m) m = y; return a < b ? a : c; }", "boundary", ">: >= | <: <="},
        {"a.c", "void f(void *p) { T *t = p; free(t->a); free(t->b); }", NULL, ""},
        {"a.c", "void f(void *p) { T *t = take(p); free(t); }", NULL, "body: {}"},
        {"a.c", "G_GNUC_PRINTF(1, 2) void f(char *s, ...) { va_list a; va_end(a); }", NULL, ""},
        {"a.c", "Mode f() { return MODE_OFF; }", NULL, "MODE_OFF: !MODE_OFF"},
        {"a.cs", "class A { B C; M F() => M.Off; M G() => C.Mode; }", NULL, "C.Mode: default"},
        {"a.go", "package a\nfunc f() int { return off }\nfunc g() int { a, b := h(); return b }",
         "return", "return: return 0; return"},
        {"a.cs", "class A { bool F(out int a) => G(out a); }", NULL, ""},
        {"a.c", "int a = b * 1, c = d + 0;", "arithmetic", ""},
        {"a.cs", "class A { void F() { _logger.LogInformation(\"a\", b + 1); } }", NULL, ""},
        {"a.cs", "class A { object a = new List<int>(8), b = t.ConfigureAwait(false); }", NULL, ""},
        {"a.cs", "class A { [Fact] public void F() { G(1); } }", NULL, ""},
        {"A.java", "class A { @Test void f() { g(1); } }", NULL, ""},
        {"a.go", "package a\nfunc f() { log.Printf(\"a\", 1) }\nvar s = make([]int, 2, 8)", NULL,
         "2: 3"},
        {"a.js", "function f() { console.warn(1); log.push(a); }", NULL, "log.push(a);: ;"},
        {"a.py", "def f():\n    self.logger.debug(a + 1)\nif __name__ == '__main__':\n    f(1)\n",
         NULL, ""},
        {"a.py", "A = [1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8]\nb = math.log(2)\n", NULL, "2: 3"},
        {"a.rs", "#[cfg(test)]\n#[allow(x)]\nmod t { const A: u8 = 1; }\nconst B: u8 = 2;", NULL,
         "2: 3"},
        {"a.rs", "#[cfg(not(test))] const A: u8 = 1; #[tokio::test(x)] fn t() { f(1); }", NULL,
         "1: 0"},
        {"a.c", "void f() { a = g_array_new(FALSE, TRUE, n); g_array_set_clear_func(a, c); }",
         "constant statement", "a = g_array_new(FALSE, TRUE, n);: ; | TRUE: FALSE"},
        {"a.ts", "type A = 1 | true; enum B { C = 1 } let d: 2;", NULL, ""},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

static void test_macros__hide_no_code(void)
{
    static const char *const texts[] = {
        "void f(void) { g_autofree char *a = g(); }",
        "void f(void) { _cleanup_free_ char *a = g(); _cleanup_(closep) int b = g(); }",
        "void f(void) {\n list_for_each(a, b(c)) { g(); }\n list_foreach(a, b);\n}",
        "static BOOL WINAPI f(int a G_GNUC_UNUSED) { g(); }",
        "void f(int, char *); void g(void) { a = g_new(const char *, n); b = va_arg(c, T **); }",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(SourceFile) source = source_from_bytes("a.c", texts[i], strlen(texts[i]), NULL);
        g_assert_true(source_parse(source, NULL));
        g_assert_cmpuint(source_error_line(source), ==, 0);
    }
    /* A trap goes before the macro. */
    g_autoptr(MutationResult) result = found("a.c", "void f() { g_autofree char *a = g(1); }");
    g_assert_cmpuint(mutant_at(result, result->mutants->len - 1)->statement.start, ==, 11);
}

static GBytes *encoded(const char *text, const char *encoding)
{
    gsize length = 0;
    char *bytes = g_convert(text, -1, encoding, "UTF-8", NULL, &length, NULL);
    g_assert_nonnull(bytes);
    return g_bytes_new_take(bytes, length);
}

static void test_encodings__change_only_the_mutant(void)
{
    static const char *const rows[][3] = {
        {"UTF-8", "", "é😀"},          {"UTF-8", "\uFEFF", "é😀"}, {"UTF-16LE", "\uFEFF", "é😀"},
        {"UTF-16BE", "\uFEFF", "é😀"}, {"ISO-8859-1", "", "é°"},
    };
    g_autofree char *first_id = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *head = g_strconcat(rows[i][1], "// é\r\n/*", rows[i][2], "*/ ", NULL);
        g_autofree char *before = g_strconcat(head, "int a = b\r\n == c; /* é */\r\n", NULL);
        g_autofree char *after = g_strconcat(head, "int a = b\r\n != c; /* é */\r\n", NULL);
        g_autofree char *one_line = g_strconcat(head, "int a = 1;", NULL);
        g_autoptr(GBytes) stored = encoded(before, rows[i][0]);
        g_autoptr(GBytes) wanted = encoded(after, rows[i][0]);
        g_autoptr(MutationResult) result =
            found_in("a.c", g_bytes_get_data(stored, NULL), g_bytes_get_size(stored));
        g_autoptr(GBytes) mutated = mutant_apply(mutant_at(result, 0));
        g_assert_true(g_bytes_equal(mutated, wanted));

        g_autoptr(GBytes) other = encoded(one_line, rows[i][0]);
        g_autoptr(MutationResult) placed =
            found_in("a.c", g_bytes_get_data(other, NULL), g_bytes_get_size(other));
        g_assert_cmpuint(mutant_at(placed, 0)->from.line, ==, 2);
        g_assert_cmpuint(mutant_at(placed, 0)->from.column, ==, 16);
        if (first_id == NULL)
            first_id = g_strdup(mutant_at(placed, 0)->id);
        if (!g_str_has_prefix(rows[i][0], "ISO"))
            g_assert_cmpstr(mutant_at(placed, 0)->id, ==, first_id);
    }
}

static void test_ids__outlast_other_edits_and_tell_twins_apart(void)
{
    g_autoptr(MutationResult) old = found("a.c", "void f() {\ng();\ng();\n}\n");
    g_autoptr(MutationResult) new = found(
        "a.c", "void e() {\r\ng();\r\n}\r\nvoid f() {\r\n  g();\r\n  h();\r\n  g();\r\n}\r\n");
    g_assert_cmpstr(mutant_at(old, 1)->id, !=, mutant_at(old, 2)->id);
    g_assert_cmpstr(mutant_at(old, 1)->id, !=, mutant_at(new, 0)->id);
    g_assert_cmpstr(mutant_at(old, 1)->id, ==, mutant_at(new, 2)->id);
    g_assert_cmpstr(mutant_at(old, 2)->id, ==, mutant_at(new, 4)->id);
}

static void assert_holds(GBytes *taken, const char *part)
{
    g_autoptr(GBytes) bytes = taken;
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (strstr(text, part) == NULL)
        g_assert_cmpstr(text, ==, part);
}

static GBytes *probed(const Mutant *mutant)
{
    guint32 at = mutant->branch->probe_at;
    return mutant_file_splice(mutant->file, (ByteRange){at, at}, mutant->branch->probe);
}

static void test_branches__are_the_innermost(void)
{
    g_autoptr(MutationResult) c =
        found("a.c", "#if A /* a\nb */\nint a = 1;\n# ifdef B\nint b = 1;\n"
                     "# endif\n#else\nint c = 1;\n#endif\nint d = 1;\n");
    assert_holds(probed(mutant_at(c, 0)), "b */\n#error");
    g_assert_cmpstr(mutant_at(c, 1)->branch->condition, ==, "# ifdef B");
    assert_holds(probed(mutant_at(c, 2)), "#else\n#error");
    g_assert_null(mutant_at(c, 3)->branch);

    g_autoptr(MutationResult) rust =
        found("a.rs", "#[cfg(unix)]\nconst A: u8 = 1;\nconst B: u8 = 1;");
    assert_holds(probed(mutant_at(rust, 0)),
                 "#[cfg(unix)] compile_error!(\"left out\"); #[cfg(unix)]\nconst A");
    g_assert_null(mutant_at(rust, 1)->branch);

    g_autoptr(MutationResult) go = found("a.go", "//go:build x\n\npackage a\nvar a = 1");
    g_assert_cmpstr(mutant_at(go, 0)->branch->condition, ==, "//go:build x");
}

static void test_traps__stand_before_the_statement(void)
{
    g_autoptr(MutationResult) c = found("a.c", "int a = 1; void f() { g(); if (b) h(2); }");
    g_assert_null(mutant_trap(mutant_at(c, 0)));
    assert_holds(mutant_trap(mutant_at(c, 1)), "{ *(volatile int *)0 = 0; g();");
    assert_holds(mutant_trap(mutant_at(c, c->mutants->len - 1)), "= 0; if (b)");
    g_autoptr(MutationResult) python = found("a.py", "def f():\n\tif a:\n\t\tpass\n");
    assert_holds(mutant_trap(mutant_at(python, 1)), "_exit(86); \n\tif a:");
}

static char *findings_of(const MutationResult *result)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < result->findings->len; i++) {
        const MutationFinding *finding = result->findings->pdata[i];
        g_string_append_printf(text, "%u %s;", finding->line, finding->code);
    }
    return g_string_free(text, FALSE);
}

static void test_excuses__cover_one_statement(void)
{
    static const char *const rows[][4] = {
        /* Path, text, a sign for each mutant, and the findings. */
        {"a.c", "// MUTANT_SURVIVES(equivalent): why\n// more\nint a = 1;\nint b = 1;", "x-", ""},
        {"a.c", "int a = 1; /* MUTANT_SURVIVES(unreachable): why */\r\nint b = 1;", "x-", ""},
        {"a.py", "def f():\n    # MUTANT_SURVIVES(equivalent): why\n    g()\n    h()\n", "-x-", ""},
        {"a.go", "package a\nfunc f() {\n// MUTANT_SURVIVES(equivalent): why\ng()\nh()\n}", "-x-",
         ""},
        {"a.rs", "/// MUTANT_SURVIVES(equivalent): why\n#[inline]\nfn f() { g(); h(); }", "xxx",
         ""},
        {"a.dart", "// MUTANT_SURVIVES(equivalent): why\nvoid f() { g(); h(); }", "xxx", ""},
        {"a.c", "// MUTANT_SURVIVES(equivalent):\nint a = 1;", "-", "1 excuse-without-reason;"},
        {"a.c", "/* MUTANT_SURVIVES(equivalent): */\nint a = 1;", "-", "1 excuse-without-reason;"},
        {"a.c", "// MUTANT_SURVIVES(lazy): why\nint a = 1;", "-", "1 excuse-without-reason;"},
        {"a.c", "// MUTANT_SURVIVES(equivalent): why\nint a;\nint b = 1;", "-", "1 excuse-unused;"},
        {"a.c", "int b = 1;\n// MUTANT_SURVIVES(equivalent): why", "-", "2 excuse-unused;"},
        {"a.c", "// Reads MUTANT_SURVIVES.\nint a = 1; char *b = \"MUTANT_SURVIVES\";", "-", ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_test_message("%s", rows[i][1]);
        g_autoptr(MutationResult) result = found(rows[i][0], rows[i][1]);
        g_autoptr(GString) signs = g_string_new(NULL);
        for (guint k = 0; k < result->mutants->len; k++) {
            const char *excuse = mutant_at(result, k)->excuse;
            g_string_append_c(signs, excuse == NULL                      ? '-'
                                     : g_str_has_suffix(excuse, ": why") ? 'x'
                                                                         : '?');
        }
        g_autofree char *findings = findings_of(result);
        g_assert_cmpstr(signs->str, ==, rows[i][2]);
        g_assert_cmpstr(findings, ==, rows[i][3]);
    }
}

static void test_excuses__must_be_needed(void)
{
    static const struct {
        MutantStatus first, second, second_after;
        gboolean whole;
        const char *findings;
    } rows[] = {
        {MUTANT_KILLED, MUTANT_SURVIVED, MUTANT_SUPPRESSED, TRUE, ""},
        {MUTANT_KILLED, MUTANT_UNREACHED, MUTANT_SUPPRESSED, TRUE, ""},
        {MUTANT_KILLED, MUTANT_UNMEASURED, MUTANT_UNMEASURED, TRUE, ""},
        {MUTANT_INACTIVE, MUTANT_INACTIVE, MUTANT_INACTIVE, TRUE, ""},
        {MUTANT_KILLED, MUTANT_HUNG, MUTANT_HUNG, TRUE, "1 excuse-unused;"},
        {MUTANT_KILLED, MUTANT_HUNG, MUTANT_HUNG, FALSE, ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(MutationResult) result =
            found("a.c", "// MUTANT_SURVIVES(equivalent): why\nint a = b < c;");
        mutant_at(result, 0)->status = rows[i].first;
        mutant_at(result, 1)->status = rows[i].second;
        sites_apply_excuses(result, rows[i].whole);
        g_autofree char *findings = findings_of(result);
        g_assert_cmpint(mutant_at(result, 1)->status, ==, rows[i].second_after);
        g_assert_cmpstr(findings, ==, rows[i].findings);
    }
}

static void test_file_roles(void)
{
    static const char *const tests[] = {
        "tests/a.c",   "src/App.Tests/A.cs",   "a_test.go",    "pkg/test_a.py", "src/a.spec.ts",
        "conftest.py", "src/test/java/A.java", "src/tests.rs", "src/ATests.cs"};
    static const char *const product[] = {
        "src/contest.py",    "src/latest/a.c",    "src/main/java/a/test/A.java",
        "src/TestRunner.cs", "src/app.config.ts", "src/build.rs",
        "src/generator.c",   "spec/a.go"};
    for (gsize i = 0; i < G_N_ELEMENTS(tests); i++)
        g_assert_true(file_is_test(tests[i]));
    for (gsize i = 0; i < G_N_ELEMENTS(product); i++)
        g_assert_false(file_is_test(product[i]) || file_is_tooling(product[i]) ||
                       file_is_generated(product[i]));
    g_assert_true(file_is_tooling("jest.config.js"));
    g_assert_true(file_is_generated("A.Designer.cs"));
    static const char made[] = "// Code generated by x. DO NOT EDIT.\n";
    static const char written[] = "// Reads generated files.\nchar *a = \"@generated\";\n";
    g_assert_true(file_text_is_generated(made, strlen(made)));
    g_assert_false(file_text_is_generated(written, strlen(written)));
}

static MutationResult *judged(void)
{
    MutationResult *result =
        found("a,b.c", "void f(int a)\r\n{\r\n\tif (a /*\033[2J*/ < b)\r\n\t\tg(a);\r\n}\r\n");
    for (guint i = 0; i < result->mutants->len; i++)
        mutant_at(result, i)->status = MUTANT_KILLED;
    mutant_at(result, 1)->status = MUTANT_UNMEASURED;
    mutant_at(result, 1)->reason = g_strdup("no report");
    mutant_at(result, 3)->status = MUTANT_SURVIVED;
    mutant_at(result, 5)->status = MUTANT_UNREACHED;
    mutation_result_add_test(result, "unit", "busy")->kills = 3;
    mutation_result_add_test(result, "unit", "idle");
    result->verdict = VERDICT_FAILED;
    result->duration_us = 1500000;
    return result;
}

static void test_summary__shows_each_survivor_as_a_diff(void)
{
    g_autoptr(MutationResult) result = judged();
    g_autoptr(GString) out = g_string_new(NULL);
    mutation_summary_text(out, result, &(MutationView){.by_test = TRUE});
    g_assert_cmpstr(out->str, ==,
                    "  a,b.c:3:6  unmeasured: condition in f\n"
                    "    - if (a /**/ < b)\n"
                    "    + if (1)\n"
                    "    no report\n\n"
                    "  a,b.c:3:17  survived: boundary in f\n"
                    "    - if (a /**/ < b)\n"
                    "    + if (a /**/ <= b)\n\n"
                    "  a,b.c:4:3  unreached: statement in f\n"
                    "    - g(a);\n\n"
                    "  add a test that fails with the change; if none can, put the comment\n"
                    "  MUTANT_SURVIVES(equivalent): REASON above the statement\n\n"
                    "  tests that killed nothing:\n"
                    "    unit: idle\n\n"
                    "FAILED  6 mutants: 3 killed, 1 survived, 1 unreached, 1 unmeasured in 1.5s\n");
}

static void test_annotations__point_into_the_checkout(void)
{
    g_autoptr(MutationResult) result = judged();
    g_autoptr(GString) out = g_string_new(NULL);
    g_unsetenv("GITHUB_ACTIONS");
    g_unsetenv("GITHUB_STEP_SUMMARY");
    mutation_annotate(out, result, "/top/app");
    g_assert_cmpstr(out->str, ==, "");
    g_setenv("GITHUB_ACTIONS", "true", TRUE);
    g_setenv("GITHUB_WORKSPACE", "/top", TRUE);
    mutation_annotate(out, result, "/top/app");
    g_assert_cmpstr(out->str, ==,
                    "::error file=app/a%2Cb.c,line=3,title=survived%3A boundary in f::"
                    "- if (a /**/ < b)%0A+ if (a /**/ <= b)\n"
                    "::error file=app/a%2Cb.c,line=4,title=unreached%3A statement in f::- g(a);\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sites/operators", test_operators__in_every_language);
    g_test_add_func("/sites/constants", test_constants__stay_in_range_and_keep_their_form);
    g_test_add_func("/sites/replacements", test_replacements__suit_the_compiler);
    g_test_add_func("/sites/left-out", test_left_out__logging_equivalents_and_tests);
    g_test_add_func("/sites/encodings", test_encodings__change_only_the_mutant);
    g_test_add_func("/sites/ids", test_ids__outlast_other_edits_and_tell_twins_apart);
    g_test_add_func("/sites/branches", test_branches__are_the_innermost);
    g_test_add_func("/sites/traps", test_traps__stand_before_the_statement);
    g_test_add_func("/sites/excuses/cover", test_excuses__cover_one_statement);
    g_test_add_func("/sites/excuses/needed", test_excuses__must_be_needed);
    g_test_add_func("/sites/file-roles", test_file_roles);
    g_test_add_func("/sites/summary", test_summary__shows_each_survivor_as_a_diff);
    g_test_add_func("/sites/annotations", test_annotations__point_into_the_checkout);
    g_test_add_func("/sites/macros", test_macros__hide_no_code);
    return g_test_run();
}
