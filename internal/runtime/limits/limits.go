// Package limits holds the limits that more than one part of btexec enforces: those of a running node,
// which `btexec check` enforces beforehand, and those that every transport has.
package limits

import "time"

const (
	// Actions bounds the action names that a process may use.
	Actions = 1024

	// Endpoints bounds the topics and services that one tree can name.
	Endpoints = 4096

	// Unheard bounds each wait of a start for a peer that is known to be there and has not been heard.
	// A stock Fast DDS node repeats a lost packet after 3 s, so this allows three more tries.
	Unheard = 10 * time.Second
)
