# Every go command links the DDS libraries that are installed and usable. The tags are worked out for
# each recipe, so after `deps` has installed those.
ifeq ($(findstring -tags,$(GOFLAGS)),)
export GOFLAGS += $(addprefix -tags=,$(shell CXX='$(CXX)' scripts/dds-tags $(CGO_CPPFLAGS) $(CGO_CXXFLAGS)))
endif
