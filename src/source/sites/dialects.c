#include "source/sites/dialect.h"

#include <string.h>

static const TypeValues c_values[] = {
    {"void", {""}},
    {"bool _Bool gboolean BOOL", {"1", "0"}},
    {"%* int char float double size_t ssize_t %8_t %16_t %32_t %64_t", {"0"}},
    {"%& auto decltype%", {NULL}},
    {"%", {"(%){0}"}},
    {NULL},
};

static const TypeValues cpp_values[] = {
    {"void", {""}},
    {"bool", {"true", "false"}},
    {"%* int char float double %size_t %8_t %16_t %32_t %64_t", {"0"}},
    {"%string %string_view std::vector<% std::map<% std::set<% std::optional<% std::unique_ptr<% "
     "std::shared_ptr<%",
     {"{}"}},
    {NULL},
};

static const TypeValues csharp_values[] = {
    {"void", {""}},
    {"bool Boolean", {"true", "false"}},
    {"int uint long ulong short ushort byte sbyte float double decimal", {"0"}},
    {"string String", {"\"\""}},
    {"Task", {"System.Threading.Tasks.Task.CompletedTask"}},
    {"ref%", {NULL}},
    {"%", {"default"}},
    {NULL},
};

static const TypeValues dart_values[] = {
    {"void", {""}},
    {"bool", {"true", "false"}},
    {"int double num", {"0"}},
    {"String", {"''"}},
    {"%? dynamic", {"null"}},
    {"List% Iterable%", {"[]"}},
    {"Map% Set%", {"{}"}},
    {NULL},
};

static const TypeValues go_values[] = {
    {"bool", {"true", "false"}},
    {"int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune float32 float64",
     {"0"}},
    {"string", {"\"\""}},
    {"error any interface{% *% []% map[% func(% chan% <-chan%", {"nil"}},
    {"%", {"*new(%)"}},
    {NULL},
};

static const TypeValues java_values[] = {
    {"void", {""}},
    {"boolean Boolean", {"true", "false"}},
    {"int long short byte char float double Integer", {"0"}},
    {"String", {"\"\""}},
    {"Optional<%", {"java.util.Optional.empty()"}},
    {"%", {"null"}},
    {NULL},
};

static const TypeValues python_values[] = {
    {"None", {""}}, {"bool", {"True", "False"}}, {"%", {"None"}}, {NULL}};

static const TypeValues rust_values[] = {
    {"()", {""}},
    {"bool", {"true", "false"}},
    {"i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize", {"0", "1"}},
    {"f32 f64", {"0.0", "1.0"}},
    {"String", {"String::new()"}},
    {"&str &'staticstr &'astr", {"\"\""}},
    {"Option<%", {"None"}},
    {"Vec<% HashMap<% HashSet<% BTreeMap<% BTreeSet<% VecDeque<%", {"Default::default()"}},
    {"fmt::Result std::fmt::Result Result<()% io::Result<()> crate::Result<()> anyhow::Result<()>",
     {"Ok(())"}},
    {"Result<bool% io::Result<bool>", {"Ok(true)", "Ok(false)"}},
    {"Result<Option<% Result<Vec<% Result<String,% Result<String> Result<usize% Result<u8% "
     "Result<u32% Result<u64% Result<i32% Result<i64% Result<f64% io::Result<usize>",
     {"Ok(Default::default())"}},
    {NULL},
};

static const TypeValues typescript_values[] = {
    {"void", {""}},
    {"boolean", {"true", "false"}},
    {"number", {"0"}},
    {"string", {"\"\""}},
    {"never asserts%", {NULL}},
    {"%", {"undefined as any"}},
    {NULL},
};

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a long list goes on over several lines. */
#define C_FAMILY                                                                           \
    .roles =                                                                               \
        {                                                                                  \
            [ROLE_OPAQUE] =                                                                \
                "sizeof_expression alignof_expression enumerator_list bitfield_clause "    \
                "attribute% template_argument_list template_parameter_list decltype "      \
                "static_assert_declaration type_descriptor %_designator noexcept "         \
                "requires_% concept_definition gnu_asm_expression type_definition",        \
            [ROLE_FUNCTION] = "function_definition lambda_expression",                     \
            [ROLE_LAMBDA] = "lambda_expression",                                           \
            [ROLE_BLOCK] = "compound_statement case_statement",                            \
            [ROLE_BRANCH] = "if_statement conditional_expression",                         \
            [ROLE_LOOP] = "while_statement do_statement for_statement",                    \
            [ROLE_CASE] = "case_statement",                                                \
            [ROLE_SIMPLE] = "expression_statement",                                        \
            [ROLE_EFFECT] = "call_expression assignment_expression update_expression",     \
            [ROLE_ASSIGNMENT] = "assignment_expression",                                   \
            [ROLE_RETURN] = "return_statement",                                            \
            [ROLE_YIELD] = "co_%",                                                         \
            [ROLE_INERT] = "throw_statement",                                              \
            [ROLE_OPERATOR] = "binary_expression assignment_expression update_expression", \
            [ROLE_PREFIX] = "unary_expression",                                            \
            [ROLE_NUMBER] = "number_literal",                                              \
            [ROLE_BOOLEAN] = "true false",                                                 \
            [ROLE_STRING] = "string_literal concatenated_string raw_string_literal",       \
            [ROLE_TABLE] = "initializer_list",                                             \
            [ROLE_DECLARATOR] = "%declaration %_declarator",                               \
    },                                                                                     \
    .truth = {"1", "0"}, .nothing = ";", .trap = "*(volatile int *)0 = 0; ",               \
    .has_preprocessor = TRUE

static const Dialect c = {"c", C_FAMILY, .values = c_values};
static const Dialect cpp = {"cpp", C_FAMILY, .values = cpp_values};

static const Dialect csharp = {
    "csharp",
    .roles =
        {
            [ROLE_OPAQUE] = "attribute_list global_attribute enum_declaration using_directive "
                            "interpolation_alignment_clause goto_statement preproc_line "
                            "preproc_pragma",
            [ROLE_FUNCTION] = "method_declaration constructor_declaration destructor_declaration "
                              "%operator_declaration property_declaration indexer_declaration "
                              "accessor_declaration local_function_statement lambda_expression "
                              "anonymous_method_expression",
            [ROLE_LAMBDA] = "lambda_expression anonymous_method_expression",
            [ROLE_BLOCK] = "block switch_section",
            [ROLE_BRANCH] = "if_statement conditional_expression",
            [ROLE_LOOP] = "while_statement do_statement for_statement",
            [ROLE_CASE] = "constant_pattern",
            [ROLE_SIMPLE] = "expression_statement",
            [ROLE_EFFECT] = "invocation_expression assignment_expression await_expression "
                            "%fix_unary_expression",
            [ROLE_ASSIGNMENT] = "assignment_expression",
            [ROLE_RETURN] = "return_statement",
            [ROLE_YIELD] = "yield_statement",
            [ROLE_INERT] = "throw_statement throw_expression",
            [ROLE_OPERATOR] = "binary_expression assignment_expression %fix_unary_expression "
                              "relational_pattern",
            [ROLE_PREFIX] = "prefix_unary_expression",
            [ROLE_NUMBER] = "integer_literal real_literal",
            [ROLE_BOOLEAN] = "boolean_literal",
            [ROLE_STRING] = "%string_literal interpolated_string_expression",
            [ROLE_TABLE] = "initializer_expression collection_expression",
            [ROLE_DECLARATOR] = "variable_declarator parameter property_declaration",
            [ROLE_BINDING] = "declaration_pattern recursive_pattern var_pattern",
        },
    .truth = {"true", "false"},
    .values = csharp_values,
    .promises = "Task ValueTask UniTask",
    .nothing = ";",
    .trap = "global::System.Environment.Exit(86); ",
    .rejects_unassigned = TRUE,
    .has_preprocessor = TRUE,
};

static const Dialect dart = {
    "dart",
    .roles =
        {
            [ROLE_OPAQUE] = "annotation assertion import_or_export constant_pattern type_arguments "
                            "enum_constant",
            [ROLE_FUNCTION] = "function_body function_expression_body",
            [ROLE_LAMBDA] = "function_expression_body",
            [ROLE_BLOCK] = "block switch_statement_case switch_statement_default",
            [ROLE_BRANCH] = "if_statement conditional_expression",
            [ROLE_LOOP] = "while_statement do_statement for_loop_parts",
            [ROLE_SIMPLE] = "expression_statement",
            [ROLE_EFFECT] = "selector cascade_section assignment_expression postfix_expression "
                            "unary_expression",
            [ROLE_ASSIGNMENT] = "assignment_expression",
            [ROLE_RETURN] = "return_statement",
            [ROLE_YIELD] = "yield_%",
            [ROLE_INERT] = "throw_expression%",
            [ROLE_OPERATOR] = "relational_expression equality_expression logical_and_expression "
                              "logical_or_expression additive_expression "
                              "multiplicative_expression shift_expression bitwise_% "
                              "assignment_expression postfix_expression unary_expression",
            [ROLE_PREFIX] = "unary_expression",
            [ROLE_NUMBER] = "%_integer_literal decimal_floating_point_literal",
            [ROLE_BOOLEAN] = "true false",
            [ROLE_STRING] = "string_literal",
            [ROLE_TABLE] = "list_literal set_or_map_literal",
            [ROLE_DECLARATOR] = "initialized_variable_definition initialized_identifier "
                                "formal_parameter",
            [ROLE_BINDING] = "type_test variable_pattern",
        },
    .truth = {"true", "false"},
    .values = dart_values,
    .promises = "Future FutureOr",
    .nothing = ";",
    .trap = "if (identical(1, 1)) { throw StateError('proctor'); } ",
    .rejects_unassigned = TRUE,
    .narrows_null = TRUE,
};

static const Dialect go = {
    "go",
    .roles =
        {
            [ROLE_OPAQUE] = "import_declaration type_declaration array_type type_arguments",
            [ROLE_FUNCTION] = "function_declaration method_declaration func_literal",
            [ROLE_BLOCK] = "block statement_list",
            [ROLE_BRANCH] = "if_statement",
            [ROLE_LOOP] = "for_statement for_clause",
            [ROLE_CASE] = "expression_case",
            [ROLE_SIMPLE] = "expression_statement assignment_statement inc_statement dec_statement "
                            "defer_statement go_statement send_statement",
            [ROLE_EFFECT] = "call_expression assignment_statement inc_statement dec_statement "
                            "send_statement",
            [ROLE_ASSIGNMENT] = "assignment_statement",
            [ROLE_RETURN] = "return_statement",
            [ROLE_OPERATOR] = "binary_expression assignment_statement inc_statement dec_statement",
            [ROLE_PREFIX] = "unary_expression",
            [ROLE_NUMBER] = "int_literal float_literal",
            [ROLE_BOOLEAN] = "true false",
            [ROLE_STRING] = "%_string_literal",
            [ROLE_TABLE] = "literal_value",
            [ROLE_DECLARATOR] = "parameter_declaration field_declaration var_spec const_spec "
                                "short_var_declaration range_clause",
        },
    .truth = {"true", "false"},
    .values = go_values,
    .untyped = "",
    /* No caller can recover from another goroutine's panic. */
    .trap = "go func() { panic(\"proctor\") }(); <-make(chan int); ",
    .rejects_unused = TRUE,
};

static const Dialect java = {
    "java",
    .roles =
        {
            [ROLE_OPAQUE] = "annotation annotation_type_declaration assert_statement switch_label",
            [ROLE_FUNCTION] = "method_declaration %constructor_declaration lambda_expression "
                              "static_initializer",
            [ROLE_LAMBDA] = "lambda_expression",
            [ROLE_BLOCK] = "block constructor_body switch_block_statement_group",
            [ROLE_BRANCH] = "if_statement ternary_expression",
            [ROLE_LOOP] = "while_statement do_statement for_statement",
            [ROLE_SIMPLE] = "expression_statement",
            [ROLE_EFFECT] = "method_invocation assignment_expression update_expression",
            [ROLE_ASSIGNMENT] = "assignment_expression",
            [ROLE_RETURN] = "return_statement",
            [ROLE_INERT] = "throw_statement",
            [ROLE_OPERATOR] = "binary_expression assignment_expression update_expression",
            [ROLE_PREFIX] = "unary_expression",
            [ROLE_NUMBER] = "%_integer_literal decimal_floating_point_literal",
            [ROLE_BOOLEAN] = "true false",
            [ROLE_STRING] = "string_literal",
            [ROLE_TABLE] = "array_initializer",
            [ROLE_DECLARATOR] = "variable_declarator formal_parameter enhanced_for_statement",
            [ROLE_BINDING] = "instanceof_expression",
        },
    .truth = {"true", "false"},
    .values = java_values,
    .nothing = ";",
    .trap = "java.lang.Runtime.getRuntime().halt(86); ",
    .rejects_unreachable = TRUE,
    .rejects_unassigned = TRUE,
};

#define SCRIPT_FAMILY                                                                         \
    .roles =                                                                                  \
        {                                                                                     \
            [ROLE_OPAQUE] = "import_statement decorator type_annotation type_arguments "      \
                            "type_parameters literal_type type_alias_declaration "            \
                            "interface_declaration enum_declaration ambient_declaration",     \
            [ROLE_FUNCTION] = "function_declaration function_expression generator_function% " \
                              "method_definition arrow_function",                             \
            [ROLE_BLOCK] = "statement_block switch_case switch_default",                      \
            [ROLE_BRANCH] = "if_statement ternary_expression",                                \
            [ROLE_LOOP] = "while_statement do_statement for_statement",                       \
            [ROLE_CASE] = "switch_case",                                                      \
            [ROLE_SIMPLE] = "expression_statement",                                           \
            [ROLE_EFFECT] = "call_expression %assignment_expression update_expression "       \
                            "await_expression yield_expression unary_expression",             \
            [ROLE_ASSIGNMENT] = "assignment_expression",                                      \
            [ROLE_RETURN] = "return_statement",                                               \
            [ROLE_YIELD] = "yield_expression",                                                \
            [ROLE_INERT] = "throw_statement",                                                 \
            [ROLE_OPERATOR] = "binary_expression augmented_assignment_expression "            \
                              "update_expression",                                            \
            [ROLE_PREFIX] = "unary_expression",                                               \
            [ROLE_NUMBER] = "number",                                                         \
            [ROLE_BOOLEAN] = "true false",                                                    \
            [ROLE_STRING] = "string template_string",                                         \
            [ROLE_TABLE] = "array",                                                           \
            [ROLE_DECLARATOR] = "variable_declarator required_parameter optional_parameter",  \
    },                                                                                        \
    .truth = {"true", "false"}, .nothing = ";",                                               \
    .trap = ";eval(\"process.kill(process.pid, 'SIGKILL')\"); "

static const Dialect javascript = {"javascript", SCRIPT_FAMILY, .untyped = "undefined"};
static const Dialect typescript = {
    "typescript",
    SCRIPT_FAMILY,
    .values = typescript_values,
    .untyped = "undefined as any",
    .promises = "Promise",
};

static const Dialect python = {
    "python",
    .roles =
        {
            [ROLE_OPAQUE] = "decorator type assert_statement case_pattern format_specifier "
                            "type_alias_statement",
            [ROLE_FUNCTION] = "function_definition lambda",
            [ROLE_LAMBDA] = "lambda",
            [ROLE_BLOCK] = "block",
            [ROLE_BRANCH] = "if_statement elif_clause if_clause conditional_expression",
            [ROLE_LOOP] = "while_statement",
            [ROLE_SIMPLE] = "expression_statement delete_statement",
            [ROLE_EFFECT] = "call assignment augmented_assignment await delete_statement",
            [ROLE_ASSIGNMENT] = "assignment named_expression",
            [ROLE_RETURN] = "return_statement",
            [ROLE_YIELD] = "yield",
            [ROLE_INERT] = "raise_statement pass_statement",
            [ROLE_OPERATOR] = "comparison_operator boolean_operator binary_operator "
                              "augmented_assignment",
            [ROLE_PREFIX] = "not_operator unary_operator",
            [ROLE_NUMBER] = "integer float",
            [ROLE_BOOLEAN] = "true false",
            [ROLE_STRING] = "string concatenated_string",
            [ROLE_TABLE] = "list tuple set dictionary",
            [ROLE_DECLARATOR] = "parameters %_parameter assignment for_statement global_statement "
                                "nonlocal_statement",
        },
    .truth = {"True", "False"},
    .values = python_values,
    .untyped = "None",
    .nothing = "pass",
    .trap = "__import__(\"os\")._exit(86); ",
};

static const Dialect rust = {
    "rust",
    .roles =
        {
            [ROLE_OPAQUE] = "%attribute_item token_tree macro_definition enum_item array_type "
                            "type_arguments type_parameters range_pattern or_pattern tuple_pattern "
                            "tuple_struct_pattern struct_pattern slice_pattern",
            [ROLE_FUNCTION] = "function_item closure_expression",
            [ROLE_LAMBDA] = "closure_expression",
            [ROLE_BLOCK] = "block",
            [ROLE_BRANCH] = "if_expression match_pattern",
            [ROLE_LOOP] = "while_expression",
            [ROLE_CASE] = "match_pattern",
            [ROLE_SIMPLE] = "expression_statement",
            [ROLE_EFFECT] = "call_expression assignment_expression compound_assignment_expr "
                            "try_expression await_expression macro_invocation",
            [ROLE_ASSIGNMENT] = "assignment_expression",
            [ROLE_RETURN] = "return_expression",
            [ROLE_OPERATOR] = "binary_expression compound_assignment_expr range_expression",
            [ROLE_PREFIX] = "unary_expression",
            [ROLE_NUMBER] = "integer_literal float_literal",
            [ROLE_BOOLEAN] = "boolean_literal",
            [ROLE_STRING] = "%string_literal",
            [ROLE_TABLE] = "array_expression",
            [ROLE_DECLARATOR] = "let_declaration parameter",
            [ROLE_BINDING] = "let_condition",
        },
    .truth = {"true", "false"},
    .values = rust_values,
    .untyped = "",
    .trap = "if true { panic!() } ",
    .rejects_unassigned = TRUE,
};

/* NOLINTEND(bugprone-suspicious-missing-comma) */

const Dialect *dialect_of(const Language *language)
{
    static const Dialect *const dialects[LANGUAGE_COUNT] = {
        [LANGUAGE_C] = &c,
        [LANGUAGE_CPP] = &cpp,
        [LANGUAGE_CSHARP] = &csharp,
        [LANGUAGE_DART] = &dart,
        [LANGUAGE_GO] = &go,
        [LANGUAGE_JAVA] = &java,
        [LANGUAGE_JAVASCRIPT] = &javascript,
        [LANGUAGE_PYTHON] = &python,
        [LANGUAGE_RUST] = &rust,
        [LANGUAGE_TYPESCRIPT] = &typescript,
        [LANGUAGE_TSX] = &typescript,
    };
    return dialects[language->id];
}

gboolean list_has(const char *list, const char *word, gsize length)
{
    while (list != NULL && *list != '\0') {
        gsize size = strcspn(list, " ");
        gboolean open_start = list[0] == '%', open_end = list[size - 1] == '%' && !open_start;
        gsize fixed = size - (open_start || open_end);
        if ((fixed == size ? length == size : length >= fixed) &&
            memcmp(list + open_start, open_start ? word + length - fixed : word, fixed) == 0)
            return TRUE;
        list += size + (list[size] == ' ');
    }
    return FALSE;
}
