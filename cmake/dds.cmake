# Finds the DDS libraries the way the RMWs do, so those of the sourced ROS come before the system's.
# Sets dds_tags, dds_include_flags and dds_link_flags for `go build`.
option(BTEXEC_FASTDDS "Build in Fast DDS if it is found" ON)
option(BTEXEC_CYCLONEDDS "Build in Cyclone DDS if it is found" ON)

set(dds_tags "")
set(dds_targets "")

if(BTEXEC_FASTDDS)
  # The package was renamed in 3.0. One search for both names keeps the order of the prefixes.
  find_package(fastcdr QUIET CONFIG)
  find_package(fastdds QUIET CONFIG NAMES fastdds fastrtps)
endif()
if(BTEXEC_FASTDDS AND TARGET fastdds)
  list(APPEND dds_tags fastdds3)
  list(APPEND dds_targets fastdds fastcdr)
elseif(BTEXEC_FASTDDS AND TARGET fastrtps)
  list(APPEND dds_targets fastrtps fastcdr)
else()
  list(APPEND dds_tags nofastdds)
endif()

if(BTEXEC_CYCLONEDDS)
  find_package(CycloneDDS QUIET CONFIG)
endif()
if(BTEXEC_CYCLONEDDS AND TARGET CycloneDDS::ddsc)
  list(APPEND dds_targets CycloneDDS::ddsc)
else()
  list(APPEND dds_tags nocyclone)
endif()

if(NOT dds_targets)
  message(FATAL_ERROR "btexec needs Fast DDS or Cyclone DDS. Source a ROS 2 that has "
    "rmw_fastrtps_cpp or rmw_cyclonedds_cpp, or install libfastrtps-dev or cyclonedds-dev.")
endif()
list(JOIN dds_tags "," dds_tags)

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
