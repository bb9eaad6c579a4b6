# Finds the DDS libraries the way the RMWs do, so those of the sourced ROS come before the system's.
# Sets dds_tags, dds_include_flags and dds_link_flags for `go build`.
option(BTEXEC_FASTDDS "Build in Fast DDS if it is found" ON)
option(BTEXEC_CYCLONEDDS "Build in Cyclone DDS if it is found" ON)

set(dds_tags "")
set(dds_targets "")

# Adds a middleware's targets to dds_targets if a source file of the shim compiles against them.
# Otherwise the middleware is left out, by its tag.
function(link_if_usable name version source without_tag)
  cmake_parse_arguments(ARG "" "TAG;DEFINITION" "TARGETS" ${ARGN})
  list(GET ARG_TARGETS 0 target)
  if(TARGET ${target})
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(compiles "${PROJECT_BINARY_DIR}/try_dds" "${PROJECT_SOURCE_DIR}/internal/runtime/shim/${source}"
      CXX_STANDARD 17 COMPILE_DEFINITIONS ${ARG_DEFINITION} LINK_LIBRARIES ${ARG_TARGETS} OUTPUT_VARIABLE output)
    if(compiles)
      set(dds_targets ${dds_targets} ${ARG_TARGETS} PARENT_SCOPE)
      set(dds_tags ${dds_tags} ${ARG_TAG} PARENT_SCOPE)
      return()
    endif()
    string(REGEX MATCH "error: [^\n]*" reason "${output}")
    message(STATUS "btexec leaves out ${name} ${version}, which it cannot use: ${reason}")
  endif()
  set(dds_tags ${dds_tags} ${without_tag} PARENT_SCOPE)
endfunction()

if(BTEXEC_FASTDDS)
  # The package was renamed in 3.0. One search for both names keeps the order of the prefixes.
  find_package(fastcdr QUIET CONFIG)
  find_package(fastdds QUIET CONFIG NAMES fastdds fastrtps)
  if(TARGET fastdds)
    link_if_usable("Fast DDS" "${fastdds_VERSION}" fastdds.cpp nofastdds
      TARGETS fastdds fastcdr TAG fastdds3 DEFINITION -DBTEXEC_FASTDDS3)
  else()
    link_if_usable("Fast DDS" "${fastdds_VERSION}" fastdds.cpp nofastdds TARGETS fastrtps fastcdr)
  endif()
else()
  list(APPEND dds_tags nofastdds)
endif()

if(BTEXEC_CYCLONEDDS)
  find_package(CycloneDDS QUIET CONFIG)
  link_if_usable("Cyclone DDS" "${CycloneDDS_VERSION}" cyclone.cpp nocyclone TARGETS CycloneDDS::ddsc)
else()
  list(APPEND dds_tags nocyclone)
endif()

set(dds_include_flags "")
set(dds_link_flags "")
foreach(target IN LISTS dds_targets)
  get_target_property(library ${target} LOCATION)
  message(STATUS "btexec links ${library}")

  set(includes "$<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>")
  string(APPEND dds_include_flags "$<$<BOOL:${includes}>:'-I$<JOIN:${includes},' '-I>' >")

  # Naming a system directory would put its libraries before those of the sourced ROS.
  get_filename_component(directory "${library}" DIRECTORY)
  if(NOT directory IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    string(APPEND dds_link_flags "'-L${directory}' '-Wl,-rpath,${directory}' ")
  endif()
endforeach()
