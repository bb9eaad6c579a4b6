//go:build !linux

package cli

import "github.com/btexec/btexec/pkg/executor"

// Only on Linux is there a middleware, and so a robot to guard.
type safeguards struct{}

func (*App) becomeWatchdogIfAsked() {}

func (*safeguards) attach(*executor.Executor)              {}
func (*safeguards) start(*executor.Executor, string) error { return nil }
func (*safeguards) exited(bool)                            {}

func newSafeguards() safeguards { return safeguards{} }
