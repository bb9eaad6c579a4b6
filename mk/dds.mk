# Where the compiler finds Fast DDS 3, as on Debian 13, every go command links that.
ifeq ($(findstring -tags,$(GOFLAGS)),)
export GOFLAGS += $(shell echo | $(CXX) $(CGO_CXXFLAGS) -E -x c++ -include fastdds/config.hpp - >/dev/null 2>&1 && echo -tags=fastdds3)
endif
