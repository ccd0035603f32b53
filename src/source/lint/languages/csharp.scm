; sketch.c lists the captures.
[(comment) (preproc_region) (preproc_endregion) (preproc_pragma)] @comment
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)
 (character_literal)] @string
(expression_statement) @statement
[(throw_statement) (throw_expression)] @throw

(method_declaration name: (_) @name body: (_)) @definition
(local_function_statement name: (_) @name) @definition
(class_declaration name: (_) @name) @class

(try_statement body: (_) @body) @try
(if_statement consequence: (_) @body) @branch
[(switch_section) (catch_clause)] @branch
(ERROR) @error
