.PHONY: demo

demo: build
	@go run ./internal/sim/demo
