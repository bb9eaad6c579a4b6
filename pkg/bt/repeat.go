package bt

var _ = builtin(repeatManifest("Repeat", "num_cycles", Success,
	"Runs its child until it has succeeded num_cycles times, or fails."))

// repeat runs its child again after one kind of result.
type repeat struct {
	againOn Status
	limit   *Port
	rounds  rounds
}

const endless = -1

func repeatManifest(tag, port string, againOn Status, description string) Manifest {
	return Manifest{
		Tag: tag, Kind: KindDecorator, Description: description, Traits: Traits{Waits: true},
		Ports: []PortInfo{{Name: port, Type: TypeInt, Required: true, Description: "How many times; -1 is without end."}},
		Build: func(b *Builder) (Behavior, error) {
			r := &repeat{againOn: againOn, limit: b.Port(port)}
			b.keepRounds(&r.rounds)
			return r, nil
		},
	}
}

// Tick yields after a round that began in this tick, so it ticks the child at most twice.
func (r *repeat) Tick(n *Node) Status {
	if n.status == Idle {
		r.rounds.done = 0 // a skipped round keeps the count only until the parent resets the node
	}
	limit := r.limit.Int()
	for more := r.rounds.more(limit); more; {
		fresh := n.children[0].status != Running
		switch status := n.tickChild(); status {
		case r.againOn:
			if limit != endless || r.limit.entry != nil {
				r.rounds.count() // not counting what can never end keeps the states finite
			}
			if status == Failure {
				limit = r.limit.Int() // the failed attempt may have changed it
			}
			more = r.rounds.more(limit)
			if fresh && more {
				return n.Yield()
			}
		case Running:
			return Running
		case Skipped:
			return n.finish(Skipped)
		default:
			r.rounds.done = 0
			return status
		}
	}
	r.rounds.done = 0
	return n.finish(r.againOn)
}

func (r *repeat) Halt(*Node) { r.rounds.done = 0 }
