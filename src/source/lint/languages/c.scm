; C, and C++ together with cpp.scm. sketch.c lists the captures.
(comment) @comment
[(string_literal) (char_literal)] @string
(expression_statement) @statement

(function_definition
  declarator: [(function_declarator declarator: (_) @name)
               (pointer_declarator declarator: (function_declarator declarator: (_) @name))]) @definition
(preproc_function_def name: (_) @name) @definition
(preproc_def name: (_) @name) @definition

(if_statement consequence: (_) @body) @branch
[(case_statement) (preproc_if) (preproc_else)] @branch
(preproc_ifdef) @branch
(ERROR) @error
