.PHONY: sim test-gazebo test-compose

# With no Gazebo on the PATH, use the conda-forge one that .ci/steps/60-gazebo installs.
ifeq ($(shell command -v gz),)
sim test-gazebo: export PATH := $(PATH):$(CURDIR)/.tools/gz/bin
sim: export OGRE_RESOURCE_PATH := $(CURDIR)/.tools/gz/lib/OGRE
sim: export OGRE2_RESOURCE_PATH := $(CURDIR)/.tools/gz/lib/OGRE-Next
endif

# `make sim GUI=1` opens Gazebo's window.
sim: build
	@go run ./internal/sim/demo --gazebo $(if $(filter-out 0,$(GUI)),--gui)

test-gazebo: build
	go test -race -tags gazebo -count 1 -timeout 30m ./test/gazebo

test-compose:
	@scripts/test-compose
