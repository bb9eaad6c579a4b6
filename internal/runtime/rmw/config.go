package rmw

import (
	"errors"
	"time"
)

// ErrNotCompiled is the error of an endpoint whose type the sourced workspace has no library for.
var ErrNotCompiled = errors.New("source a workspace that has it")

// Config is how rcl is started.
type Config struct {
	Domain  int
	Enclave string
	// DiscoveryWait is the least time that the other nodes get to answer.
	DiscoveryWait time.Duration
	// Variables replace those of the environment for rcl and the RMW, which take most settings from
	// nowhere else. An empty value removes one.
	Variables map[string]string
	// Files gives further variables, each of which is set to the path of a file with that content.
	Files map[string]string
}
