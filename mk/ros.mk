.PHONY: package package-deps test-install test-ros

package-deps: deps
	@scripts/install-deps dpkg-dev

package: package-deps
	scripts/package dist

test-install: package-deps
	go test -tags install -count 1 -timeout 30m ./test/install

test-ros:
	@scripts/test-ros $(ARGS)
