# The long runs on the real wire, on both middlewares. docs/promises.md has their results.
.PHONY: stress soak
HALTS ?= 5000
STARTS ?= 200
SOAK ?= 20m

stress: deps
	@scripts/install-deps iproute2 nftables
	go test ./test/stress -v -count 1 -timeout 2h -run 'Halts|Starts' -halts $(HALTS) -starts $(STARTS)

soak: deps
	go test ./test/stress -v -count 1 -timeout 0 -parallel 4 -run Soak -soak $(SOAK)
