// Command btexec runs, checks, tests and proves behavior trees for ROS 2.
package main

import (
	"github.com/btexec/btexec/pkg/cli"
	"github.com/btexec/btexec/pkg/dds"
)

// version is set by packaged builds, with -ldflags "-X main.version=...".
var version string

func main() {
	cli.Main(cli.App{Open: dds.Open, Version: version})
}
