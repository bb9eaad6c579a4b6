package executor_test

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkTurn times a second of virtual time: 50 ticks of the guards, and ten messages for each.
func BenchmarkTurn(b *testing.B) {
	for _, guards := range []int{1, 100} {
		b.Run(fmt.Sprint(guards, "-conditions"), func(b *testing.B) {
			r := newRig(b)
			r.battery(new(0.9))
			r.run("<ReactiveSequence>" + strings.Repeat("<Charged/>", guards) + "<Drive/></ReactiveSequence>")
			r.goal(r.drive, 1, second)
			for b.Loop() {
				r.RunFor(second)
			}
		})
	}
}
