; sketch.c lists the captures.
[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
(expression_statement) @statement

(function_item name: (_) @name) @definition
; Inside a macro's arguments.
(token_tree "fn" @definition . (identifier) @name . (token_tree) . (token_tree) @body)
(macro_definition name: (_) @name) @definition
(ERROR) @error
