// Package crashes holds a deterministic simulation of state_file: the real executor on an in-memory
// network runs a random tree, and is killed and restarted again and again. The steps that finish
// must be those of an undisturbed run: none twice, and none skipped.
//
//	go test ./test/crashes                        1,000 seeds, or 50 under -race
//	go test ./test/crashes -seeds 100000 -timeout 0 -v
//	go test ./test/crashes -first 1234 -seeds 1   one seed, with its tree and log if it fails
package crashes
