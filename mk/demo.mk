.PHONY: demo

demo: build
	@go run ./internal/demo
