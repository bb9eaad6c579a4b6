# `make demo` and `make test` install what they need. The other targets are in mk/.
.DEFAULT_GOAL := build
.PHONY: build test deps

deps:
	@scripts/install-deps

build: deps
	go build -o bin/ ./cmd/...

# The fault simulation has one goroutine, so its full run does without the race detector.
test: deps
	@scripts/install-deps openssl iproute2 nftables softhsm2 libengine-pkcs11-openssl
	go test -race -timeout 30m ./...
	go test ./test/faults

include $(wildcard mk/*.mk)
