package bt

import (
	"errors"

	"github.com/btexec/btexec/pkg/script"
)

var _ = addition(Manifest{
	Tag: "ForEach", Kind: KindDecorator, Traits: Traits{Waits: true},
	Description: "Runs its child for each item of a list, as read at the start, until the child fails.",
	Ports: []PortInfo{
		{Name: "items", Required: true, Description: "An entry with a list, or items separated by semicolons.", Check: checkWith(listOf)},
		{Name: "item", Direction: Out, Description: "The current item."},
		{Name: "index", Direction: Out, Type: TypeInt, Description: "Its place in the list, from 0."},
	},
	Build: func(b *Builder) (Behavior, error) {
		f := &forEach{source: listPort{port: b.Port("items"), parse: listOf}, item: b.Port("item"), index: b.Port("index")}
		b.Keep(&f.items)
		b.keepRounds(&f.rounds)
		return f, nil
	},
})

type forEach struct {
	source      listPort
	item, index *Port
	items       script.Value // the list as it was when the node started
	rounds      rounds
}

// Tick yields after a round that began in this tick, so it ticks the child at most twice.
func (f *forEach) Tick(n *Node) Status {
	if n.status != Running {
		f.items, f.rounds.done = f.source.read(), 0
	}
	child, items := &n.children[0], f.items.Items()
	for child.status == Running || f.rounds.more(len(items)) {
		fresh := child.status != Running
		if fresh {
			f.item.Set(items[f.rounds.done])
			f.index.Set(script.Int(int64(f.rounds.done)))
		}
		switch n.tickChild() {
		case Running:
			return Running
		case Failure:
			f.Halt(n)
			return Failure
		}
		child.Reset() // a skipped one too, so that the next item finds it as new
		f.rounds.count()
		if fresh {
			if !f.rounds.more(len(items)) {
				break
			}
			return n.Yield()
		}
	}
	f.Halt(n)
	return Success
}

func (f *forEach) Halt(*Node) { f.items, f.rounds.done = script.Value{}, 0 }

// listOf returns a list as it is, and reads text as one.
func listOf(v script.Value) (script.Value, error) {
	_, isLiteral := v.Spelling()
	switch {
	case v.Kind() == script.KindList:
		return v, nil
	case v.Kind() == script.KindString || isLiteral:
		return script.ParseList(v.String())
	case v.Kind() == script.KindRecord:
		return v, errors.New("a record is not a list; a script can make one with keys()")
	}
	return v, errors.New("a number is not a list")
}
