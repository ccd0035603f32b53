# The target tree_sitter: the runtime and the grammars, from the sources that `tools/install.sh
# build` takes from npm. They are others' code, so our warnings and sanitizers do not apply.
set(PROCTOR_GRAMMARS ${CMAKE_SOURCE_DIR}/tools/grammars/node_modules
    CACHE PATH "The folder that holds the packages of tools/grammars/package.json")

set(runtime ${PROCTOR_GRAMMARS}/tree-sitter/vendor/tree-sitter/lib)
if(NOT EXISTS ${runtime}/src/lib.c)
  message(FATAL_ERROR "tree-sitter's sources are not in ${PROCTOR_GRAMMARS}: "
                      "run tools/install.sh build, or set PROCTOR_GRAMMARS")
endif()

set(grammar_sources)
foreach(grammar @sengac/tree-sitter-dart tree-sitter-c tree-sitter-c-sharp tree-sitter-cpp
                tree-sitter-go tree-sitter-java tree-sitter-javascript tree-sitter-python
                tree-sitter-rust tree-sitter-typescript/tsx tree-sitter-typescript/typescript)
  set(folder ${PROCTOR_GRAMMARS}/${grammar}/src)
  set(sources ${folder}/parser.c)
  if(EXISTS ${folder}/scanner.c)
    list(APPEND sources ${folder}/scanner.c)
  endif()
  set_source_files_properties(${sources} PROPERTIES INCLUDE_DIRECTORIES ${folder})
  list(APPEND grammar_sources ${sources})
endforeach()
set_source_files_properties(${runtime}/src/lib.c PROPERTIES INCLUDE_DIRECTORIES ${runtime}/src
                                                            COMPILE_DEFINITIONS NDEBUG)

add_library(tree_sitter STATIC ${runtime}/src/lib.c ${grammar_sources})
target_include_directories(tree_sitter SYSTEM PUBLIC ${runtime}/include)
target_compile_definitions(tree_sitter PRIVATE TREE_SITTER_HIDE_SYMBOLS)
# Out of compile_commands.json, and so out of clang-tidy.
set_target_properties(tree_sitter PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:>:-O2>;-w" EXPORT_COMPILE_COMMANDS OFF)
