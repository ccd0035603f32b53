; sketch.c lists the captures.
[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
(expression_statement) @statement
(assert_statement) @assertion
(throw_statement) @throw

(method_declaration name: (_) @name body: (_)) @definition
(class_declaration name: (_) @name) @class

(try_statement body: (_) @body) @try
(try_with_resources_statement body: (_) @body) @try
(if_statement consequence: (_) @body) @branch
[(switch_block) (catch_clause)] @branch
(ERROR) @error
