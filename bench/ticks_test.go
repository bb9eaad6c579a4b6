package main

import (
	"path/filepath"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
)

// eachTree calls f with every tree that `make bench` ticks.
func eachTree(t testing.TB, f func(name string, tree *bt.Tree)) {
	paths, err := filepath.Glob("trees/*.xml")
	if err != nil || len(paths) == 0 {
		t.Fatal("no trees", err)
	}
	for _, path := range paths {
		tree, err := loadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		f(filepath.Base(path), tree)
	}
}

func TestTheTreesTickWithoutAllocating(t *testing.T) {
	eachTree(t, func(name string, tree *bt.Tree) {
		var err error
		if allocations := testing.AllocsPerRun(1, func() { err = ticking(tree)(20) }); allocations != 0 || err != nil {
			t.Errorf("%s: %v allocations, %v", name, allocations, err)
		}
	})
}

// The benchmarks are for profiling.

func BenchmarkTick(b *testing.B) {
	eachTree(b, func(name string, tree *bt.Tree) {
		b.Run(name, func(b *testing.B) {
			if err := ticking(tree)(b.N); err != nil {
				b.Fatal(err)
			}
		})
	})
}

func BenchmarkRecordingTick(b *testing.B) {
	eachTree(b, func(name string, tree *bt.Tree) {
		tree.Record(nil)
		b.Run(name, func(b *testing.B) {
			if err := ticking(tree)(b.N); err != nil {
				b.Fatal(err)
			}
		})
	})
}

func BenchmarkLoad(b *testing.B) {
	text, registry := mixedTree(10_000), newRegistry()
	for b.Loop() {
		if _, err := parse(text, registry); err != nil {
			b.Fatal(err)
		}
	}
}
