# The ament package: interfaces, launch files, configuration, and the programs that `go build` makes.
cmake_minimum_required(VERSION 3.16)
project(btexec C CXX)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
ament_package_xml()

set(interface_root "${PROJECT_SOURCE_DIR}/msgs/btexec")
file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${interface_root}"
  "${interface_root}/msg/*.msg" "${interface_root}/srv/*.srv" "${interface_root}/action/*.action")
list(TRANSFORM interfaces PREPEND "${interface_root}:")
rosidl_generate_interfaces(btexec ${interfaces} DEPENDENCIES builtin_interfaces)

include(cmake/go.cmake)
include(cmake/dds.cmake)
include(cmake/rcl.cmake)
if(NOT dds_targets AND NOT rcl_tags)
  message(FATAL_ERROR "btexec needs rcl, Fast DDS or Cyclone DDS. Source a ROS 2.")
endif()

set(go_tags ${dds_tags} ${rcl_tags})
list(JOIN go_tags "," go_tags)
set(cgo_cppflags "${dds_include_flags}${rcl_include_flags}")
set(cgo_ldflags "${dds_link_flags}${rcl_link_flags}")
# For running go commands by hand, and by `make test-ros`.
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/go_env.sh" CONTENT
  "export CGO_CPPFLAGS=\"${cgo_cppflags}\" CGO_LDFLAGS=\"${cgo_ldflags}\" BTEXEC_TAGS=${go_tags}\n")

set(programs "${PROJECT_BINARY_DIR}/programs")
add_custom_target(btexec_programs ALL
  COMMAND "${CMAKE_COMMAND}" -E env CGO_ENABLED=1
    "CGO_CPPFLAGS=${cgo_cppflags}" "CGO_LDFLAGS=${cgo_ldflags}"
    "${GO_EXECUTABLE}" build -buildvcs=false "-tags=${go_tags}"
    "-ldflags=-X main.version=${btexec_VERSION}" -o "${programs}/" ./cmd/btexec ./cmd/simbot
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Building btexec and simbot"
  VERBATIM)

install(PROGRAMS "${programs}/btexec" "${programs}/simbot" scripts/bt_navigator DESTINATION lib/btexec)
install(PROGRAMS "${programs}/btexec" DESTINATION bin)
install(DIRECTORY config launch DESTINATION share/btexec
  PATTERN "*.go" EXCLUDE
  PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
