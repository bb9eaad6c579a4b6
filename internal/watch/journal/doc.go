// Package journal is the record of what a tree does: one model for the live page, the flight
// recorder and Groot2. docs/recording-format.md describes its JSON form.
//
// A Frame holds what changed in one turn of the executor's loop. A key frame also holds the Tree,
// and the whole state instead of changes. Applying frames in order to a State replays the run.
//
//	frame.go, tree.go   the model
//	event.go, run.go    its events, and what they say of the run
//	value.go            values, shortened to a bounded size when written
//	tracker.go          a bt.Tree -> frames
//	state.go            frames -> State -> key frame
//	queue.go            the bounded hand-over from the loop, which never waits
//	journal.go          the goroutine that empties the queue and encodes each frame once
//	follower.go         one reader's bounded share of the encoded frames
//
// Wherever frames are dropped, the next one delivered is a key frame that counts them. So a reader
// may miss a stretch of time, but never holds a wrong state.
package journal
