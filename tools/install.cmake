# What `cmake --install` puts in place. The program writes its own manual, completions and schema.
include(GNUInstallDirs)
install(TARGETS proctor)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

function(install_generated kind folder name)
  install(CODE "
    set(file \"${CMAKE_BINARY_DIR}/generated/${kind}/${name}\")
    file(MAKE_DIRECTORY \"${CMAKE_BINARY_DIR}/generated/${kind}\")
    execute_process(COMMAND \"$<TARGET_FILE:proctor>\" generate ${kind} OUTPUT_FILE \"\${file}\"
                    COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${CMAKE_BINARY_DIR}/generated/${kind}/${name} DESTINATION ${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  install_generated(man ${CMAKE_INSTALL_MANDIR}/man1 proctor.1)
  install_generated(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions proctor)
  install_generated(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _proctor)
  install_generated(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d proctor.fish)
  install_generated(schema ${CMAKE_INSTALL_DATADIR}/proctor proctor.schema.json)
endif()
