; What C++ adds to c.scm.
(raw_string_literal) @string
(throw_statement) @throw
(catch_clause) @branch
(class_specifier name: (_) @name body: (_)) @class
(struct_specifier name: (_) @name body: (_)) @class
(init_declarator declarator: (_) @name value: (lambda_expression)) @definition
(function_definition
  declarator: (reference_declarator (function_declarator declarator: (_) @name))) @definition
