# Finds rcl, through which btexec reaches any RMW that it has no direct shim for.
# Sets rcl_tags, rcl_include_flags and rcl_link_flags for `go build`.
option(BTEXEC_RMW "Build in the transport on rcl, for any RMW" ON)

set(rcl_tags "")
set(rcl_include_flags "")
set(rcl_link_flags "")

if(BTEXEC_RMW)
  find_package(rcl QUIET)
endif()
if(BTEXEC_RMW AND TARGET rcl::rcl)
  message(STATUS "btexec links rcl ${rcl_VERSION}")
  set(rcl_tags rmw)
  set(includes "$<TARGET_PROPERTY:rcl::rcl,INTERFACE_INCLUDE_DIRECTORIES>")
  set(rcl_include_flags "'-I$<JOIN:$<REMOVE_DUPLICATES:${includes}>,' '-I>' ")

  # The RMW's functions are in rmw_implementation, or in the RMW itself where there is only one.
  set(libraries ${rcl_LIBRARIES})
  list(FILTER libraries INCLUDE REGEX "/lib(rcl|rcutils|rmw|rmw_implementation|rmw_[a-z_]+_cpp)\\.so$")
  list(REMOVE_DUPLICATES libraries)
  list(JOIN libraries "' '" libraries)
  set(rcl_link_flags "'${libraries}' ")
endif()
