// Package jobcontrol makes Ctrl-Z safe: the run is paused and its goals are cancelled before the
// process stops.
package jobcontrol
