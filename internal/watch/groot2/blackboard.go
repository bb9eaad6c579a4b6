package groot2

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/script"
)

// blackboards returns the entries of the scopes that are named, by path or the main tree by its ID.
func blackboards(state *journal.State, names []string) ([]byte, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	reply := map[string]any{}
	for i, scope := range state.Tree.Scopes {
		if name := cmp.Or(scope.Path, scope.ID); wanted[name] {
			reply[name] = entries(state.Blackboards[i])
			if i > 0 {
				reply["ROOT"] = entries(state.Blackboards[0])
			}
		}
	}
	if len(reply) == 0 {
		reply = nil
	}
	var encoded bytes.Buffer
	encoder := msgpack.NewEncoder(&encoded).SetSortMapKeys(true)
	encoder.UseCompactInts(true)
	err := encoder.Encode(reply)
	return encoded.Bytes(), err
}

func entries(board map[string]journal.Value) map[string]any {
	if len(board) == 0 {
		return nil
	}
	plains := map[string]any{}
	for key, value := range board {
		plains[key] = plain(value.Shortened())
	}
	return plains
}

func plain(v script.Value) any {
	switch v.Kind() {
	case script.KindInt:
		return v.Int()
	case script.KindFloat:
		if short := float32(v.Float()); float64(short) == v.Float() {
			return short
		}
		return v.Float()
	case script.KindString:
		return strings.ToValidUTF8(v.Text(), "\uFFFD")
	case script.KindList:
		items := make([]any, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = plain(item)
		}
		return items
	case script.KindRecord:
		fields := map[string]any{}
		for i, name := range v.Shape().Fields {
			fields[name] = plain(v.Items()[i])
		}
		return fields
	}
	return nil
}
