; sketch.c lists the captures.
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(expression_statement) @statement

(function_declaration name: (_) @name) @definition
(method_declaration name: (_) @name) @definition
(var_spec name: (_) @name value: (_)) @definition

(if_statement consequence: (_) @body) @branch
[(expression_case) (default_case) (communication_case)] @branch
(ERROR) @error
