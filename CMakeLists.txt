cmake_minimum_required(VERSION 3.22)
project(proctor VERSION 0.1.0 LANGUAGES C)

option(PROCTOR_WERROR "Treat warnings as errors" OFF)
option(PROCTOR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PROCTOR_FUZZ "Build the libFuzzer targets; needs clang" OFF)
option(PROCTOR_STATIC "Link the libraries statically where possible, for a faster start" ON)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -g1)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wvla -Wno-missing-field-initializers $<$<BOOL:${PROCTOR_WERROR}>:-Werror>)
# Clang calls a variable unused if it is there only for its clean-up, as one that holds a lock is.
add_compile_options($<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-unused-variable>)
if(PROCTOR_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  # As a shared library beside ASan, GCC's UBSan ignores log_path.
  add_link_options("$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
endif()
if(PROCTOR_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
include_directories(src)

if(WIN32)
  set(platform_folders windows absent)
elseif(APPLE)
  set(platform_folders posix darwin absent)
else()
  set(platform_folders posix linux)
endif()
list(TRANSFORM platform_folders REPLACE "(.+)" "src/os/\\1/*.c")
file(GLOB os_sources CONFIGURE_DEPENDS src/os/*.c ${platform_folders})

find_package(Threads REQUIRED)
add_library(proctor_os STATIC ${os_sources})
target_compile_definitions(proctor_os PRIVATE _GNU_SOURCE)
target_link_libraries(proctor_os PUBLIC Threads::Threads)

find_package(PkgConfig REQUIRED)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  pkg_check_modules(seccomp REQUIRED libseccomp>=2.5)
  set(seccomp_names seccomp)
  if(PROCTOR_STATIC)
    list(PREPEND seccomp_names libseccomp.a)
  endif()
  find_library(seccomp_library NAMES ${seccomp_names} HINTS ${seccomp_LIBRARY_DIRS} REQUIRED)
  target_include_directories(proctor_os PRIVATE ${seccomp_INCLUDE_DIRS})
  target_link_libraries(proctor_os PRIVATE ${seccomp_library})
endif()
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET
                  glib-2.0>=2.72 expat json-c yaml-0.1 sqlite3 libxxhash)
if(PROCTOR_STATIC AND NOT PROCTOR_SANITIZE)
  include(tools/static_libraries.cmake)
endif()

include(tools/tree_sitter.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(os/|cli/main\\.c)")
if(NOT WIN32)
  list(FILTER core_sources EXCLUDE REGEX "/src/base/windows/")
endif()
add_library(proctor_core STATIC ${core_sources})
target_compile_definitions(proctor_core PUBLIC PROCTOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(proctor_core PUBLIC proctor_os tree_sitter PkgConfig::libraries m)

# Each file under src/ that is not C becomes a string: for src/report/page.css, include
# "embedded/report/page.css.h" and use `embedded_page_css`. A query's name also has its folder:
# src/source/lint/go.scm is `embedded_lint_go_scm`.
file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/src src/*)
list(FILTER assets EXCLUDE REGEX "\\.[ch]$|/\\.|__pycache__")
foreach(asset IN LISTS assets)
  string(REGEX MATCH "[^/]+/[^/]+\\.scm$|[^/]+$" name ${asset})
  string(MAKE_C_IDENTIFIER embedded_${name} name)
  set(header ${CMAKE_BINARY_DIR}/generated/embedded/${asset}.h)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_SOURCE_DIR}/src/${asset} -DOUTPUT=${header}
            -DNAME=${name} -P ${CMAKE_SOURCE_DIR}/tools/embed.cmake
    DEPENDS src/${asset} tools/embed.cmake
    VERBATIM)
  target_sources(proctor_core PRIVATE ${header})
endforeach()
target_include_directories(proctor_core PRIVATE ${CMAKE_BINARY_DIR}/generated)

add_executable(proctor src/cli/main.c)
target_link_libraries(proctor PRIVATE proctor_core)
include(tools/install.cmake)

# Each file is a program, build/unit/NAME. The target `units` builds them all.
add_custom_target(units)
file(GLOB unit_sources CONFIGURE_DEPENDS tests/unit/test_*.c)
foreach(source IN LISTS unit_sources)
  get_filename_component(name ${source} NAME_WE)
  # NAME.link has options for the linker. Apple's cannot wrap a function.
  set(link_options ${CMAKE_SOURCE_DIR}/tests/unit/${name}.link)
  if(APPLE AND EXISTS ${link_options})
    continue()
  endif()
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  if(EXISTS ${link_options})
    target_link_options(${name} PRIVATE -Wl,@${link_options})
  endif()
  target_link_libraries(${name} PRIVATE proctor_core)
  target_compile_definitions(${name} PRIVATE TESTS_FOLDER="${CMAKE_SOURCE_DIR}/tests")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
  add_dependencies(units ${name})
endforeach()

add_executable(test_scope EXCLUDE_FROM_ALL tests/scope/test_scope.c tests/scope/child.c)
target_compile_definitions(test_scope PRIVATE _GNU_SOURCE)
target_link_libraries(test_scope PRIVATE proctor_os)
set_target_properties(test_scope PROPERTIES RUNTIME_OUTPUT_DIRECTORY scope)
add_dependencies(units test_scope)

if(WIN32)
  include(tools/windows/windows.cmake)
endif()
if(PROCTOR_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
