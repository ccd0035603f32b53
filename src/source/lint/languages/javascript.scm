; JavaScript, TypeScript and TSX. sketch.c lists the captures.
(comment) @comment
[(string) (template_string) (regex)] @string
(expression_statement) @statement
(throw_statement) @throw

(function_declaration name: (_) @name) @definition
(generator_function_declaration name: (_) @name) @definition
(method_definition name: (_) @name) @definition
(class_declaration name: (_) @name) @class
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @definition
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @definition
(assignment_expression left: (_) @name right: [(arrow_function) (function_expression)]) @definition
; What a factory made, at the top of a file.
(program
  (lexical_declaration
    (variable_declarator name: (identifier) @name value: (call_expression)) @definition))
(export_statement
  (lexical_declaration
    (variable_declarator name: (identifier) @name value: (call_expression)) @definition))

(try_statement body: (_) @body) @try
(call_expression
  function: (member_expression object: (call_expression) @body property: (_) @_method)
  (#eq? @_method "catch")) @try
(if_statement consequence: (_) @body) @branch
[(switch_case) (catch_clause)] @branch
(ERROR) @error
