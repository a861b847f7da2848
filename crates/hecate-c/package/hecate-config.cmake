# find_package(hecate) gives the targets hecate::hecate (shared) and hecate::static.

if(NOT TARGET hecate::hecate)
  include(CMakeFindDependencyMacro)
  find_dependency(Threads)
  get_filename_component(_hecate_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

  add_library(hecate::hecate SHARED IMPORTED)
  set_target_properties(hecate::hecate PROPERTIES
    IMPORTED_LOCATION "${_hecate_prefix}/lib/@SHARED@"
    INTERFACE_INCLUDE_DIRECTORIES "${_hecate_prefix}/include")

  add_library(hecate::static STATIC IMPORTED)
  set_target_properties(hecate::static PROPERTIES
    IMPORTED_LOCATION "${_hecate_prefix}/lib/libhecate.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_hecate_prefix}/include"
    INTERFACE_LINK_LIBRARIES "Threads::Threads;${CMAKE_DL_LIBS};m")

  unset(_hecate_prefix)
endif()
