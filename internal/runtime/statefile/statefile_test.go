package statefile

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/btexec/btexec/pkg/script"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func everyKind() script.Value {
	record := func(fields []string, values ...script.Value) script.Value {
		return script.Record(&script.Shape{Fields: fields}, values...)
	}
	return script.List(
		script.Value{}, script.Int(math.MinInt64), script.Float(1), script.Float(0.1), script.Float(math.NaN()), script.Float(math.Inf(-1)),
		script.String(""), script.String("é\x00\"<"), script.String("\xff"), script.Literal("007"), script.Literal("1E3"), script.LiteralText("1.10"),
		script.List(), record(nil), record([]string{"float", "fields"}, script.String("1"), script.List(script.Int(1))),
	)
}

func sample() *State {
	return &State{Held: true, Tree: &Tree{Name: "order", Entries: []Entry{{Key: "all", Value: Value{everyKind()}}}}}
}

func TestValuesComeBackAsTheyWere(t *testing.T) {
	got := must(Decode(must(sample().Encode()))).Tree.Entries[0].Value.Items()
	for i, want := range everyKind().Items() {
		wantSpelling, _ := want.Spelling()
		if spelling, _ := got[i].Spelling(); !got[i].Equal(want) || spelling != wantSpelling {
			t.Errorf("%v came back as %v", want, got[i])
		}
	}
}

func TestNoDamageGoesUnnoticed(t *testing.T) {
	whole := must(sample().Encode())
	for i := range whole {
		if _, err := Decode(whole[:i]); err == nil {
			t.Fatalf("the first %d bytes pass", i)
		}
		damaged := bytes.Clone(whole)
		damaged[i] ^= 1
		if _, err := Decode(damaged); err == nil {
			t.Fatalf("a flipped bit in byte %d passes", i)
		}
	}
}

func FuzzValue(f *testing.F) {
	f.Add(must(Value{everyKind()}.MarshalJSON()))
	f.Fuzz(func(t *testing.T, text []byte) {
		var v, again Value
		if v.UnmarshalJSON(text) != nil {
			return
		}
		if err := again.UnmarshalJSON(must(v.MarshalJSON())); err != nil || !again.Equal(v.Value) {
			t.Fatalf("%v came back as %v (%v)", v, again, err)
		}
	})
}

func TestAFailedWriteKeepsTheEarlierState(t *testing.T) {
	path := filepath.Join(t.TempDir(), "deep", "run.state")
	store := must(Open(path)).(*file)
	defer store.Close()
	must(0, store.write(sample()))
	earlier := must(store.Read())

	must(0, os.Remove(store.scratch()))
	if store.write(&State{}) == nil || !bytes.Equal(must(store.Read()), earlier) {
		t.Fatal("the write did not fail, or the earlier state is gone")
	}
	must(0, os.Mkdir(store.scratch(), 0o700))
	must(0, store.write(&State{}))
	if must(Decode(must(store.Read()))).Held {
		t.Fatal("the store did not recover")
	}
}

func TestAFileHasOneOwnerAndIsNeverOverwrittenWhenSetAside(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.state")
	store := must(Open(path))
	if _, err := Open(path); err == nil {
		t.Fatal("it was opened twice")
	}
	var places []string
	for _, text := range []string{"first", "second"} {
		must(0, os.WriteFile(path, []byte(text), 0o600))
		places = append(places, must(store.SetAside()))
	}
	if string(must(os.ReadFile(places[0]))) != "first" || string(must(os.ReadFile(places[1]))) != "second" || must(store.Read()) != nil {
		t.Fatalf("set aside as %v", places)
	}
	must(0, store.Close())
	must(0, must(Open(path)).Close())
}
