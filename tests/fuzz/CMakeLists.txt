# Needs clang.
add_custom_target(fuzzers)
function(add_fuzzer name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE proctor_core)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endfunction()

# One program for each sample's format in tests/reports, and fuzz_any.
file(GLOB formats CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/tests/reports ../reports/*)
list(TRANSFORM formats REPLACE "\\..*" "")
list(REMOVE_DUPLICATES formats)
foreach(format any ${formats})
  add_fuzzer(fuzz_${format} fuzz_reader.c)
  target_compile_definitions(fuzz_${format}
                             PRIVATE FUZZ_FORMAT=$<IF:$<STREQUAL:${format},any>,NULL,"${format}">)
endforeach()

# Its seeds are Sample.dll of tests/projects/artifacts, and two C programs that call exit().
add_fuzzer(fuzz_binary fuzz_binary.c)

foreach(format clover cobertura gocover jacoco lcov opencover)
  add_fuzzer(fuzz_${format} fuzz_coverage.c)
  target_compile_definitions(fuzz_${format} PRIVATE FUZZ_FORMAT="${format}")
endforeach()

add_fuzzer(fuzz_discovery fuzz_discovery.c)
