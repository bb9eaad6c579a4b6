// Package faults holds a deterministic simulation of the three promises: the real executor on an
// in-memory network and a virtual clock, with random trees and random faults.
//
//	go test ./test/faults                        5,000 seeds, or 100 under -race
//	go test ./test/faults -v -seeds 100000       with a count of what was tried and excused
//	go test ./test/faults -first 1234 -seeds 1   one seed, with its story if it fails
//	go test ./test/faults -v -run Broken -mutants
//
// A seed makes a world:
//
//	world_test.go    the network, the executor, its operator, and the order of events
//	tree_test.go     the leaves and trees
//	servers_test.go  action servers and their faults
//	buttons_test.go  the guards' publishers, /clock, and their faults
//
// The oracle judges it from the servers' own accounts and from what reaches the executor's process.
// It knows nothing of internal/runtime's states.
//
//	wire_test.go             what has reached the process
//	oracle_goals_test.go     no goal is orphaned, or starts beside one that is stopping
//	oracle_guards_test.go    no goal leaves or keeps running against a guard
//	oracle_progress_test.go  a healthy run neither stops nor starves, and does each step once
//	oracle_missions_test.go  clean-ups and streams end as they must; it also adds them to the trees
//
// mutants_test.go checks that the oracle notices logic that is broken on purpose.
package faults
