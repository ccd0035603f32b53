; sketch.c lists the captures.
[(comment) (documentation_comment)] @comment
(string_literal) @string
(expression_statement) @statement
(assert_statement) @assertion
(throw_expression) @throw

((function_signature name: (_) @name) @definition . (function_body) @body)
((method_signature (function_signature name: (_) @name)) @definition . (function_body) @body)
(initialized_variable_definition name: (_) @name value: (function_expression)) @definition
(class_definition name: (_) @name) @class

(try_statement body: (_) @body) @try
(if_statement consequence: (_) @body) @branch
(ERROR) @error
