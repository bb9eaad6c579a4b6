# `make demo` and `make test` install what they need. The other targets are in mk/.
.DEFAULT_GOAL := build
.PHONY: build test deps

deps:
	@scripts/install-deps

build: deps
	go build -o bin/ ./cmd/...

test: deps
	go test -race -timeout 30m ./...

include $(wildcard mk/*.mk)
