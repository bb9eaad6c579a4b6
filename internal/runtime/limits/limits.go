// Package limits holds the limits that more than one part of btexec enforces: those of a running node,
// which `btexec check` enforces beforehand, and those that every transport has.
package limits

const (
	// Actions bounds the action names that a process may use.
	Actions = 1024

	// Endpoints bounds the topics and services that one tree can name.
	Endpoints = 4096
)
