.PHONY: test-ros package

test-ros:
	@scripts/test-ros $(ARGS)

package: deps
	@scripts/install-deps dpkg-dev
	scripts/package
