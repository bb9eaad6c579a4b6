# Sets GO_EXECUTABLE to a Go that can build this module. From 1.21 on, Go downloads the toolchain
# that go.mod asks for. Ubuntu 22.04's default is older, and its golang-1.2x packages are not on PATH.
file(GLOB versioned_go /usr/lib/go-1.2[1-9]/bin /usr/lib/go-1.[3-9][0-9]/bin)
find_program(GO_EXECUTABLE go HINTS /usr/local/go/bin ${versioned_go})

set(go_version "no go")
if(GO_EXECUTABLE)
  execute_process(COMMAND "${GO_EXECUTABLE}" env GOVERSION
    OUTPUT_VARIABLE go_version OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT go_version MATCHES "go([0-9.]+)" OR CMAKE_MATCH_1 VERSION_LESS 1.21)
  unset(GO_EXECUTABLE CACHE)
  message(FATAL_ERROR "btexec needs Go 1.21 or later and found ${go_version}. "
    "Install golang-1.22-go, or one from https://go.dev/dl, or pass -DGO_EXECUTABLE=PATH.")
endif()
