# What the Windows build adds, whether it is made on Windows or elsewhere. The program is one file
# that needs no DLL but Windows's own.
enable_language(RC)
target_compile_definitions(proctor_os PRIVATE WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00
                                              __USE_MINGW_ANSI_STDIO=1)
target_precompile_headers(proctor_os PRIVATE src/os/windows/system.h)
target_link_libraries(proctor_os PUBLIC ntdll shell32 ws2_32)
target_link_options(proctor_os INTERFACE -static -Wl,--stack,8388608 -Wl,--gc-sections)

target_compile_definitions(proctor_core PUBLIC __USE_MINGW_ANSI_STDIO=1)
target_compile_options(proctor_core PUBLIC ${libraries_STATIC_CFLAGS_OTHER})
if(PROCTOR_STATIC AND NOT CMAKE_CROSSCOMPILING)
  # MSYS2's headers serve its DLLs unless told.
  target_compile_definitions(proctor_core PUBLIC GLIB_STATIC_COMPILATION XML_STATIC
                                                 YAML_DECLARE_STATIC)
endif()
target_precompile_headers(proctor_core PUBLIC src/base/windows/portable.h)
add_executable(actor EXCLUDE_FROM_ALL tests/windows/actor.c)
foreach(program proctor test_scope actor)
  target_sources(${program} PRIVATE tools/windows/proctor.rc)
endforeach()
