# Points the target PkgConfig::libraries at archives, if there is one for every library. The C
# library stays shared, since iconv and NSS load modules at run time.
set(archives)
set(names ${libraries_STATIC_LIBRARIES})
list(REMOVE_ITEM names m dl pthread rt)
foreach(name IN LISTS names)
  find_library(archive_${name} lib${name}.a HINTS ${libraries_STATIC_LIBRARY_DIRS})
  if(NOT archive_${name})
    message(STATUS "There is no lib${name}.a, so the libraries are linked dynamically")
    return()
  endif()
  list(APPEND archives ${archive_${name}})
endforeach()
set_target_properties(PkgConfig::libraries PROPERTIES INTERFACE_LINK_LIBRARIES
                                                      "${archives};${CMAKE_DL_LIBS}")
