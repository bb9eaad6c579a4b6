// Command btexec runs, checks, tests and proves behavior trees for ROS 2.
package main

import "github.com/btexec/btexec/pkg/cli"

// version is set by packaged builds, with -ldflags "-X main.version=...".
var version string

func main() {
	cli.Main(cli.App{Version: version})
}
