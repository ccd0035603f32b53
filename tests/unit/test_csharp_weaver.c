/* What is copied for a mutant of C#. tests/e2e/test_schemata_csharp.py compiles and runs copies. */
#include "mutation/schemata/csharp/csharp.h"

#include "rows.h"
#include "source/sites/file_mutants.h"

#include <string.h>

#define NO_VALUE "the compiler needs its value, or its exact type"

#define TEN(text) text text text text text text text text text text
#define CHAIN TEN(TEN("c || ")) "c"

typedef struct {
    const char *member;
    const char *original, *replacement; /* Of the first such mutant. */
    const char *copy; /* With S for the runtime, and no line ends. Or why there is none. */
} Row;

static const Row rows[] = {
    /* A statement, so that overloads are chosen and trees are built as they were. */
    {"void F() { G(2); H(); }", "2", "3", "{ G(3); }"},
    {"void F() { q.Where(x => x > a); H(); }", ">", ">=", "{ q.Where(x => x >= a); }"},
    {"void F() { G(() => { H(2); }); H(); }", "2", "3", "{ H(3); }"},
    {"void F() { G($\"{H(() => { K(2); })}\"); }", "2", "3", "{ G($\"{H(() => { K(3); })}\"); }"},
    {"int F() { return a switch { < 5 => b, _ => c }; }", "<",
     "<=", "{ return a switch { <= 5 => b, _ => c }; }"},
    {"void F() { for (; a; i++) G(); }", "++", "--", "{ for (; a; i--) { S.At(0); G(); } }"},
    /* A condition or an initializer alone. */
    {"void F() { while (a < b) G(); }", "<", "<=", "((a <= b) ? true : false)"},
    {"void F() { byte b = 2; }", "2", "3", "(byte)(3)"},
    {"void F() { var b = G(a + c); }", "+", "-", "(G(a - c))"},
    {"int[] sizes = { 4 };", "4", "5", "(new int[] { 5 })"},
    {"bool On { get; } = true;", "true", "false", "(bool)(false)"},
    {"C(int a) : this(a + b, 2) { }", "+", "-", "(a - b)"},
    /* Names that later statements use, and types that the mutant may change. */
    {"void F() { if (o is T t) G(t); H(); }", "o is T t", "(o is T t) && false",
     "{ if ((o is T t) && false) G(t); }"},
    {"void F() { { if (!(o is T t)) return; G(t); } H(); }", "!(o is T t)", "(!(o is T t)) || true",
     "{ { if ((!(o is T t)) || true) return; G(t); } }"},
    {"void F() { var d = a - b; }", "-", "+", "{ { var d = a + b; } return; }"},
    {"void F() { const int N = 2; }", "2", "3", "{ { const int N = 3; } return; }"},
    /* What a compiler would find at the end of the function is found at the end of the copy. */
    {"void F() { int n; if (a && P(out n)) G(n); }", "a && P(out n)", "(a && P(out n)) && false",
     "{ { int n; if ((a && P(out n)) && false) G(n); } return; }"},
    {"void F() { if (!(o is T t)) t = G(); H(t); }", "t = G();", ";",
     "{ { if (!(o is T t)) ; H(t); } return; }"},
    {"struct P { int x; P(int a) { this.x = a; } }", "this.x = a;", ";", "{ { ; } return; }"},
    /* An operand of a long chain, unless that may be a tree. */
    {"bool P => a < b || " CHAIN ";", "<", "<=", "(a <= b)"},
    {"bool P => (a && b) || " CHAIN ";", "&&", "||", "((a || b))"},
    {"bool P => a && b || " CHAIN ";", "&&", "||", "{ return  a || b || " CHAIN "; }"},
    {"E P => x => a < b || " CHAIN ";", "<", "<=", "{ return  x => a <= b || " CHAIN "; }"},
    /* An arrow becomes a body. */
    {"int P => a + b;", "+", "-", "{ return  a - b; }"},
    {"void F() => G(2);", "2", "3", "{  G(3); }"},
    {"void F() => G();", "=> G();", "{}", "{ {} }"},
    {"async Task F() => await G(2);", "2", "3", "{  await G(3); }"},
    {"int F() => throw E(2);", "2", "3", "{  throw E(3); }"},
    /* Left to the naive engine. */
    {"const int N = 2;", "2", "3", NO_VALUE},
    {"void F(int n = 2) { }", "2", "3", NO_VALUE},
    {"C() : this(2) { }", "2", "3", NO_VALUE},
    {"Mode mode = 0;", "0", "1", NO_VALUE},
    {"void F() { G(2,\n#region r\nb); }\n#endregion\n", "2", "3",
     "a directive cuts through its statement"},
    {"\n#line 9\nint P => 2;", "2", "3", "its file has #line"},
    {"[Size(2)] int size;", "2", "3", NULL},
};

static char *copy_of(const char *woven, const Strand *strand)
{
    g_autofree char *directive = g_strdup_printf("\n#line %u\n", strand->first_line);
    const char *start = strstr(woven, directive) + strlen(directive);
    GString *copy = g_string_new_len(start, strstr(start, "\n#line") - start);
    g_string_truncate(copy, copy->len - strlen(*start == '{' ? " } else " : ") : "));
    g_string_replace(copy, "ProctorSwitches7", "S", 0);
    return g_string_free(copy, FALSE);
}

static char *outcome_of(const Row *row)
{
    g_autofree char *text = g_strdup_printf("class C { %s }\n", row->member);
    g_autoptr(SourceFile) source = source_from_bytes("C.cs", text, strlen(text), NULL);
    g_assert_true(source_parse(source, NULL));
    g_autoptr(MutationResult) found = mutation_result_new();
    file_mutants_find(source, &(FileScope){0}, found);
    for (guint i = 0; i < found->mutants->len; i++) {
        const Mutant *mutant = found->mutants->pdata[i];
        if (strcmp(mutant->original, row->original) != 0 ||
            strcmp(mutant->replacement, row->replacement) != 0)
            continue;
        Strand strand = {mutant, 7};
        g_autoptr(GBytes) woven =
            csharp_weave(&(Loom){"/no/root", "/no/runtime", 8}, mutant->file, &strand, 1);
        if (woven == NULL)
            return g_strdup(strand.refusal);
        g_autofree char *whole = g_strndup(g_bytes_get_data(woven, NULL), g_bytes_get_size(woven));
        return copy_of(whole, &strand);
    }
    return NULL;
}

static void test_copies_the_least_that_is_safe(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *outcome = outcome_of(&rows[i]);
        expect_text(rows[i].member, outcome, rows[i].copy);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/csharp/copies-the-least-that-is-safe", test_copies_the_least_that_is_safe);
    return g_test_run();
}
