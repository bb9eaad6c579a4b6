package faults

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	maxAge       = 400 * ms
	buttonPeriod = 100 * ms
	clockPeriod  = 25 * ms
)

type boolMessage struct{ Data bool }

// A guard is a topic with its declaration and its buttons.
type guard struct {
	declaration
	buttons []*button
}

// A button is a switch with a node of its own, which keeps its name when it is restarted.
type button struct {
	guard   *guard
	name    string
	qos     ros.QoS // a latched one speaks when it changes, and any other periodically too
	presses int     // that have yet to be released
	*buttonProcess
}

// A buttonProcess is one life of a button's node.
type buttonProcess struct {
	of        *button
	process   *memnet.Participant
	publisher *ros.Publisher
	born      ros.Monotonic

	silentUntil ros.Monotonic
	spokeAt     ros.Monotonic
	// pressedSince is when it began to say "pressed" without a break, or Never.
	pressedSince ros.Monotonic
}

func (w *world) startGuards() {
	for _, topic := range guardTopics {
		g := &guard{declaration: pick(w.Rand, declarations(topic)...)}
		w.guards = append(w.guards, g)
		count := pick(w.Rand, 1, 1, 2, 2, 3)
		if g.needsTwo {
			count = max(count, 2)
		}
		for i := range count {
			b := &button{guard: g, name: fmt.Sprintf("%s_button%d", topic, i), qos: ros.QoS{BestEffort: w.oneIn(2), Depth: 5}}
			// Something must keep a topic fresh if its messages age.
			if w.oneIn(2) && (i > 0 || !g.ages) {
				b.qos = ros.QoS{Latched: true, Depth: pick(w.Rand, 1, 5)}
			}
			g.buttons = append(g.buttons, b)
			w.startButton(b)
		}
	}
	if w.oneIn(4) {
		b := w.anyButton()
		w.press(b, w.upTo(2*time.Second))
	}
	if w.simTime {
		w.clock.time = 100 * time.Second
		w.startClock()
	}
	if w.blips {
		w.startBlips()
	}
}

func (w *world) anyButton() *button { return pick(w.Rand, pick(w.Rand, w.guards...).buttons...) }

func (w *world) startButton(b *button) {
	node, process := w.newNode(b.name, pick(w.Rand, 500*ms, 1500*ms))
	p := &buttonProcess{
		of: b, process: process, publisher: must(node.Advertise(b.guard.topic, "std_msgs/msg/Bool", b.qos)),
		born: w.net.Now(), pressedSince: ros.Never,
	}
	b.buttonProcess, w.buttons[p.publisher.GUID()] = p, p
	if w.oneIn(4) {
		w.slowness[process] = w.upTo(700 * ms)
	}
	w.note("%s starts: %+v, slow by %s", b.name, b.qos, w.slowness[process])
	w.speak(p)
	if !b.qos.Latched {
		node.After(w.upTo(buttonPeriod), func() { node.Every(buttonPeriod, func() { w.speak(p) }) })
	}
}

func (w *world) speak(p *buttonProcess) {
	now, pressed := w.net.Now(), p.of.presses > 0
	if p.process.Gone() || now < p.silentUntil || w.healed {
		return
	}
	p.spokeAt, p.pressedSince = now, choose(pressed, min(p.pressedSince, now), ros.Never)
	must(0, p.publisher.Publish(boolMessage{pressed}))
}

func (w *world) press(b *button, d time.Duration) {
	w.note("%s is pressed for %s", b.name, d)
	b.presses++
	w.speak(b.buttonProcess)
	w.net.After(d, func() {
		b.presses--
		w.speak(b.buttonProcess)
	})
}

// harmButton makes a button fall silent or go away, often while it is pressed.
func (w *world) harmButton(b *button) {
	p := b.buttonProcess
	if p.process.Gone() {
		return
	}
	if w.oneIn(2) {
		w.press(b, 50*ms+w.upTo(time.Second))
	}
	w.net.After(w.upTo(50*ms), func() {
		switch {
		case p.process.Gone():
		case w.oneIn(3):
			w.silence(p, w.upTo(2*time.Second))
		default:
			w.note("%s %s", b.name, w.end(p.process))
			w.repairLater(b)
		}
	})
}

// silence stops a button's messages for a while, and perhaps its whole process.
func (w *world) silence(p *buttonProcess, d time.Duration) {
	freeze := w.oneIn(2)
	w.note("%s %s for %s", p.of.name, choose(freeze, "freezes", "falls silent"), d)
	p.silentUntil, p.pressedSince = max(p.silentUntil, w.net.Now().Add(d)), ros.Never
	if freeze {
		p.process.Freeze(d)
	}
	w.net.After(d, func() { w.speak(p) })
}

// repairLater restarts a button that has gone, or has the executor forget it, or does neither.
func (w *world) repairLater(b *button) {
	switch w.IntN(5) {
	case 0:
	case 1:
		w.net.After(w.upTo(2*time.Second), func() { w.whenAwake(w.forgetPublishers) })
	default:
		w.net.After(w.upTo(time.Second), func() { w.startButton(b) })
	}
}

// startBlips flips a topic to true and back, more often than the executor ticks.
func (w *world) startBlips() {
	node, _ := w.newNode("blinker", time.Second)
	blip := must(node.Advertise("blip", "std_msgs/msg/Bool", ros.QoS{Depth: 5}))
	node.Every(w.period*9/10, func() {
		must(0, blip.Publish(boolMessage{true}))
		must(0, blip.Publish(boolMessage{false}))
	})
}

// A simClock is a simulator's /clock.
type simClock struct {
	process      *memnet.Participant
	time         time.Duration
	stoppedUntil ros.Monotonic
}

func (w *world) startClock() {
	node, process := w.newNode("simulator", 500*ms)
	publisher := must(node.Advertise("clock", "rosgraph_msgs/msg/Clock", ros.QoS{BestEffort: true, Depth: 1}))
	w.clock.process = process
	node.Every(clockPeriod, func() {
		if w.net.Now() >= w.clock.stoppedUntil && !w.healed {
			w.clock.time += clockPeriod
			must(0, publisher.Publish(struct{ Clock ros.Stamp }{ros.StampOf(ros.Time(w.clock.time))}))
		}
	})
}

func (w *world) harmClock() {
	d := w.upTo(2500 * ms)
	switch {
	case w.clock.process.Gone():
	case w.oneIn(2):
		w.note("/clock stops for %s", d)
		w.clock.stoppedUntil = w.net.Now().Add(d)
	default:
		w.note("the simulator %s", w.end(w.clock.process))
		if w.oneIn(2) {
			w.press(w.anyButton(), d)
		}
		w.net.After(d/2, func() {
			w.clock.time = pick(w.Rand, 0, w.clock.time)
			w.note("the simulator starts at %s", w.clock.time)
			w.startClock()
		})
	}
}
