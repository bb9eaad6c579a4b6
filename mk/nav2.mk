.PHONY: test-nav2

test-nav2:
	@scripts/test-nav2 $(ARGS)
