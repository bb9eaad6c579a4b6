// Package limits holds the limits of a running node that `btexec check` enforces beforehand.
package limits

const (
	// Actions bounds the action names that a process may use.
	Actions = 1024

	// Endpoints bounds the topics and services that one tree can name.
	Endpoints = 4096
)
