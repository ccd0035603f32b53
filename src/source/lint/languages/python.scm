; sketch.c lists the captures.
(comment) @comment
(expression_statement . (string) @comment .)
(string) @string
(expression_statement) @statement
(assert_statement) @assertion
(raise_statement) @throw

(function_definition name: (_) @name) @definition
(class_definition name: (_) @name) @class
(assignment left: (identifier) @name right: (lambda)) @definition
(assignment left: (_) @name right: (call function: (_) @_maker) (#match? @_maker "partial")) @definition

(try_statement body: (_) @body) @try
(if_statement consequence: (_) @body) @branch
[(except_clause) (case_clause)] @branch
(ERROR) @error
