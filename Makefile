# `make demo` and `make test` install what they need. The other targets are in mk/.
.DEFAULT_GOAL := build
.PHONY: build test test-browser deps

deps:
	@scripts/install-deps

build: deps
	go build -o bin/ ./cmd/...

# The tests of these packages run on one goroutine, where the race detector can find nothing and
# takes about seven times the CPU. Take a package off the list when its tests start a goroutine.
ONE_GOROUTINE := bench test/faults test/manual \
	$(addprefix pkg/,bt bttest btxml executor leaves rosmsg script source) \
	$(addprefix internal/,geometry lang/infer lang/syntax nav2 nav2/navigator nav2/tf sim/simbot) \
	$(addprefix internal/runtime/,actionclient causes data evidence footprint goals respawn rmw statefile) \
	$(addprefix internal/testkit/,loopback memnet) \
	$(addprefix internal/tools/,draw scenario trace verify)
# These have only benchmarks, or need browsers, and have targets of their own.
NOT_IN_TEST := test/bench test/browser
WITH_RACE = $(filter-out $(addprefix github.com/btexec/btexec/,$(ONE_GOROUTINE) $(NOT_IN_TEST)),$(shell go list ./...))
# Linking takes a quarter of the tests' CPU time, and a fifth less if it does not collect garbage.
GO_TEST := go test -timeout 30m -toolexec 'env GOGC=off GOMEMLIMIT=512MiB'

test: deps
	@scripts/install-deps openssl iproute2 nftables
	$(GO_TEST) $(addprefix ./,$(ONE_GOROUTINE))
	$(GO_TEST) -race -run Goroutine ./pkg/executor
	@echo go test -race on all other packages
	@$(GO_TEST) -race $(WITH_RACE)

test-browser: deps
	go test -race -count 1 -timeout 20m ./test/browser

include $(wildcard mk/*.mk)
