package faults

import (
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	// catchUp is how long after a stall the executor may wait for what its publishers said meanwhile.
	catchUp = 210 * ms
	// clockStandsAfter is how long /clock must stand still for messages to have stopped ageing.
	clockStandsAfter = 600 * ms
)

// wordsOn returns the last words on a guard's topic, but for those that were forgotten.
func (t *wire) wordsOn(g *guard, into []*word) []*word {
	for _, said := range t.words {
		if said.from.of.guard == g && !t.forgotten(said) {
			into = append(into, said)
		}
	}
	return into
}

// forgotten reports whether an operator has had a word forgotten, or the one that took its place.
func (t *wire) forgotten(said *word) bool {
	if said.forgotten || t.fate(said) == onGraph {
		return said.forgotten
	}
	successor := t.successor(said)
	return successor != nil && successor.forgotten
}

func (t *wire) stale(said *word) bool {
	return said.from.of.guard.ages && t.rosTime()-said.atLatest > maxAge
}

func (t *wire) mayBeStale(said *word) bool {
	return said.from.of.guard.ages && t.rosTime()-said.at >= maxAge
}

func all(words []*word, are func(*word) bool) bool {
	return !slices.ContainsFunc(words, func(said *word) bool { return !are(said) })
}

// successor returns the word of a later process of the same button, or nil.
func (t *wire) successor(said *word) *word {
	for _, other := range t.words {
		if other.from.of == said.from.of && other.from.born > said.from.born {
			return other
		}
	}
	return nil
}

func (t *wire) clockStands() bool {
	return t.world.simTime && t.Now() > t.clock.advancedAt.Add(clockStandsAfter)
}

// objection returns why nothing may run under a guard, given what has reached the process, or "".
func (t *wire) objection(g *guard) string {
	if t.world.simTime && len(t.clock.sources) == 0 {
		return "/clock has no publisher"
	}
	words := t.wordsOn(g, make([]*word, 0, 8))
	if g.hasDefault && all(words, t.mayBeStale) {
		return ""
	}
	if all(words, t.stale) {
		return "the topic is silent"
	}
	living := 0
	for _, said := range words {
		fate, b := t.fate(said), said.from.of
		if fate == onGraph {
			living++
		}
		switch {
		case t.successor(said) != nil:
		case said.pressed:
			return "the last word of " + b.name + " is pressed"
		case g.all && fate == expired:
			return b.name + " has died"
		case g.all && fate == onGraph && !b.qos.Latched && t.stale(said):
			return b.name + " has fallen silent"
		}
	}
	switch {
	case living == 0 && (!g.ages || t.clockStands()):
		return "its messages cannot age, and its publishers have all left"
	case living < 2 && g.needsTwo:
		return "it has fewer than min_publishers"
	}
	return ""
}

// checkGuards judges a goal that is leaving.
func (w *world) checkGuards(leaf *bt.Node, guards []*guard) {
	t := w.exec.wire
	t.lookAhead()
	for _, g := range guards {
		if why := t.objection(g); why != "" {
			w.violate("%s sent a goal against %s: %s", leaf.Name(), g.tag(), why)
		}
		for _, b := range g.buttons {
			w.checkEarlyPress(leaf, b)
		}
	}
}

// checkEarlyPress holds the executor to a button that has been pressed since before it listened,
// whether or not that has reached it. Only a poor network, which can hold back any message, excuses it.
func (w *world) checkEarlyPress(leaf *bt.Node, b *button) {
	x, g := w.exec, b.guard
	subscribedAt := x.wire.subscribedAt["rt/"+g.topic]
	switch {
	case b.process.Gone() || b.pressedSince > subscribedAt || b.born > x.born:
	case g.hasDefault && g.ages && b.qos.Latched:
		// Its one message grows old, and then the topic may be silent altogether.
	case w.quality == poor:
		w.excuse(pressDelayed)
	default:
		w.violate("%s sent a goal though %s has been pressed from the start", leaf.Name(), b.name)
	}
}

// pressArrived demands a halt even if the button is released again before the next tick.
func (w *world) pressArrived(said *word) {
	if w.exec.wire.successor(said) == nil {
		w.demandHalt(said.from.of.guard, said.from.of.name+" was pressed")
	}
}

// demandHalts follows each turn of the executor.
func (w *world) demandHalts() {
	x := w.exec
	if len(w.open) == 0 || x.catchingUp() {
		return
	}
	for _, g := range w.guards {
		if why := x.wire.objection(g); why != "" {
			w.demandHalt(g, why)
		}
	}
}

// demandHalt gives the goals under a guard until the next tick.
func (w *world) demandHalt(g *guard, why string) {
	for _, a := range w.open {
		if a.haltBy == ros.Never && slices.Contains(a.guards, g) {
			a.haltBy, a.haltFor = w.net.Now().Add(w.nextTickWithin()), why
			w.tally[haltsDemanded]++
		}
	}
}

func (w *world) nextTickWithin() time.Duration { return choose(w.earlyTicks, 0, w.period) + 2*ms }

// checkHalts precedes each turn of the executor.
func (w *world) checkHalts() {
	w.releaseEnded()
	for _, a := range w.open {
		if w.net.Now() > max(a.haltBy, w.exec.awakeAt.Add(w.nextTickWithin())) {
			w.violate("goal %s of %s keeps running though %s", a.id, a.leaf.Name(), a.haltFor)
		}
	}
}
