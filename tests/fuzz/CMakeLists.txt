# One program for each sample's format in tests/reports, and fuzz_any. Needs clang.
add_custom_target(fuzzers)
file(GLOB formats CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/tests/reports ../reports/*)
list(TRANSFORM formats REPLACE "\\..*" "")
list(REMOVE_DUPLICATES formats)
foreach(format any ${formats})
  add_executable(fuzz_${format} fuzz_reader.c)
  target_compile_definitions(fuzz_${format}
                             PRIVATE FUZZ_FORMAT=$<IF:$<STREQUAL:${format},any>,NULL,"${format}">)
  target_link_libraries(fuzz_${format} PRIVATE proctor_core)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${format})
endforeach()

# Its seeds are Sample.dll of tests/projects/artifacts, and two C programs that call exit().
add_executable(fuzz_binary fuzz_binary.c)
target_link_libraries(fuzz_binary PRIVATE proctor_core)
target_link_options(fuzz_binary PRIVATE -fsanitize=fuzzer)
add_dependencies(fuzzers fuzz_binary)

foreach(format clover cobertura gocover jacoco lcov opencover)
  add_executable(fuzz_${format} fuzz_coverage.c)
  target_compile_definitions(fuzz_${format} PRIVATE FUZZ_FORMAT="${format}")
  target_link_libraries(fuzz_${format} PRIVATE proctor_core)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${format})
endforeach()

add_executable(fuzz_discovery fuzz_discovery.c)
target_link_libraries(fuzz_discovery PRIVATE proctor_core)
target_link_options(fuzz_discovery PRIVATE -fsanitize=fuzzer)
add_dependencies(fuzzers fuzz_discovery)
