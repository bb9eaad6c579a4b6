package bt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/script"
)

var (
	_ = builtin(loopManifest("LoopInt", TypeInt))
	_ = builtin(loopManifest("LoopDouble", TypeFloat))
	_ = builtin(loopManifest("LoopBool", TypeBool))
	_ = builtin(loopManifest("LoopString", TypeString))
)

func loopManifest(tag string, item PortType) Manifest {
	parse := func(queue script.Value) (script.Value, error) {
		items, err := itemsOf(queue, item)
		return script.List(items...), err
	}
	return Manifest{
		Tag: tag, Kind: KindDecorator, Traits: Traits{Waits: true},
		Description: fmt.Sprintf("Runs its child for each %v in a queue, one item per tick, until the child fails.", item),
		Ports: []PortInfo{
			{
				Name: "queue", Required: true, Description: "Items separated by semicolons, or an entry with such text or a list.",
				Check: checkWith(parse),
			},
			{Name: "if_empty", Type: TypeStatus, Default: "SUCCESS", Description: "What to return when no item is left."},
			{Name: "value", Direction: Out, Type: item, Description: "The current item."},
		},
		Build: func(b *Builder) (Behavior, error) {
			l := &loop{queue: listPort{port: b.Port("queue"), parse: parse}, ifEmpty: b.Port("if_empty"), value: b.Port("value")}
			b.Keep(&l.items)
			b.keepRounds(&l.rounds)
			return l, nil
		},
	}
}

type loop struct {
	queue          listPort
	ifEmpty, value *Port
	items          script.Value // the queue as it was when the node started
	rounds         rounds
}

func (l *loop) Tick(n *Node) Status {
	if n.status != Running {
		l.items = l.queue.read()
	}
	if n.children[0].status != Running {
		if !l.rounds.more(len(l.items.Items())) {
			return l.end(n, l.ifEmpty.Status())
		}
		l.value.Set(l.items.Items()[l.rounds.done])
		l.rounds.count()
	}
	if n.tickChild() == Failure {
		return l.end(n, Failure)
	}
	return Running
}

func (l *loop) end(n *Node, status Status) Status {
	if status != Running {
		l.Halt(n)
	}
	return n.finish(status)
}

func (l *loop) Halt(*Node) { l.items, l.rounds.done = script.Value{}, 0 }

// itemsOf splits text as BehaviorTree.CPP does, which keeps the spaces round each item.
func itemsOf(queue script.Value, itemType PortType) (items []script.Value, err error) {
	switch text := queue.Text(); {
	case queue.Kind() == script.KindList:
		items = slices.Clone(queue.Items())
	case strings.HasPrefix(text, "json:"):
		list, err := script.ParseList(text)
		if err != nil {
			return nil, err
		}
		items = list.Items()
	case queue.Kind() == script.KindString:
		for part := range strings.SplitAfterSeq(text, ";") {
			if part != "" {
				items = append(items, script.String(strings.TrimSuffix(part, ";")))
			}
		}
	default:
		items = append(items, queue) // a SubTree stores the literal queue "3" as a number
	}
	for i := range items {
		if items[i], err = itemType.Convert(items[i]); err != nil {
			return nil, err
		}
	}
	return items, nil
}
