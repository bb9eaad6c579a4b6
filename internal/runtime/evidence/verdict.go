// Package evidence decides what a topic's publishers, taken together, say about a condition. It
// keeps two of the promises: unknown is not false, and silence is never permission.
//
//	verdict.go  an answer, and why it is unknown
//	roster.go   the publishers that have spoken on a topic, and what has become of each
//	panel.go    one condition's answer from a roster
//	latch.go    which answer the next tick gets, so that a short pulse is not missed
//
// Nothing here reads a clock, a network or a message. Package leaf feeds these types.
package evidence

// Answer is what a condition says.
type Answer uint8

// The answers. No status is safe for Unknown, so ticking it ends the run.
const (
	Unknown Answer = iota
	False
	True
)

func (a Answer) String() string { return [...]string{"unknown", "false", "true"}[a] }

// AnswerOf returns True or False.
func AnswerOf(holds bool) Answer {
	if holds {
		return True
	}
	return False
}

// Doubt is the reason that an answer is Unknown.
type Doubt uint8

// The doubts about a topic, and then those about one message.
const (
	NeverHeard        Doubt = iota // no publisher has spoken
	Stale                          // every message is older than max_age
	Undated                        // every message is from before the clock was set, less than max_age ago
	Abandoned                      // messages cannot age, and every publisher has left
	Disputed                       // the publishers disagree
	PublisherLost                  // the answer depends on a publisher that is silent or has left
	TooFewPublishers               // fewer than min_publishers are speaking
	TooManyPublishers              // the roster has had to drop one

	Undecodable // the message is not of the declared type
	Invalid     // it is outside valid_if
	NotANumber  // an expression met or computed NaN
	Unevaluable // an expression failed on it
	Misused     // the fault is in the tree's ports, and not in the message
)

// A Verdict is an answer. If that is Unknown, the other fields hold what is needed to say why; the
// words are made only when someone asks, since most verdicts are never shown.
type Verdict struct {
	Answer    Answer
	Doubt     Doubt
	Err       error      // for a doubt about one message
	Publisher *Publisher // that the doubt is about, or that decided alone, if there is one
}

// IsMisuse reports whether the tree is at fault. No choice of when_unknown hides that.
func (v Verdict) IsMisuse() bool { return v.Answer == Unknown && v.Doubt == Misused }

// Or returns the answer, or fallback in place of an Unknown that is the topic's fault.
func (v Verdict) Or(fallback Answer) Answer {
	if v.Answer == Unknown && v.Doubt != Misused {
		return fallback
	}
	return v.Answer
}
