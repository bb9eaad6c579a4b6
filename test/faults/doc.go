// Package faults holds a deterministic simulation of the two promises: the real executor on an
// in-memory network and a virtual clock, with random trees and random faults.
//
//	go test ./test/faults                        10,000 seeds, or 200 under -race
//	go test ./test/faults -seeds 1000000
//	go test ./test/faults -first 1234 -seeds 1   one seed, with its tree and log if it fails
//	go test ./test/faults -mutants -v            with the logic broken on purpose
//
// tree_test.go makes the trees, world_test.go the faults, and oracle_test.go judges each step from
// what the servers and the wire show. mutants_test.go checks that it notices broken cancel logic.
package faults
