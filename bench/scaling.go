package main

import (
	"math"
	"os"
	"strconv"
)

// places are the indexes of the running child.
var places = []int{1, 10, 100, 1000, 10_000}

// A series is the time of a tick at each of places.
type series struct {
	name     string
	reactive bool
	peer     bool
	times    []float64
}

func (s *session) scaling() error {
	var all []series
	for _, tag := range []string{"Sequence", "ReactiveSequence"} {
		ours := series{name: tag, reactive: tag != "Sequence"}
		theirs := series{name: tag + ", BehaviorTree.CPP", reactive: ours.reactive, peer: true}
		for _, k := range places {
			our, their, err := s.tickAtPlace(tag, k)
			if err != nil {
				return err
			}
			ours.times, theirs.times = append(ours.times, our), append(theirs.times, their)
		}
		if all = append(all, ours); s.peer != "" {
			all = append(all, theirs)
		}
	}

	columns := []string{"k"}
	for _, k := range places {
		columns = append(columns, strconv.Itoa(k))
	}
	header("Time per tick while child k is running", columns...)
	for _, line := range all {
		cells := []string{line.name}
		for _, ns := range line.times {
			cells = append(cells, duration(ns))
		}
		row(cells...)
	}
	if s.plot == "" {
		return nil
	}
	return os.WriteFile(s.plot, plot(all), 0o644)
}

func (s *session) tickAtPlace(tag string, k int) (ours, theirs float64, err error) {
	path, err := s.write("scaling.xml", flatTree(tag, k, "<Busy/>\n"))
	if err != nil {
		return 0, 0, err
	}
	tree, err := loadFile(path)
	if err != nil {
		return 0, 0, err
	}
	ours, theirs = math.Inf(1), math.Inf(1)
	for range rounds {
		peer, err := s.peerCost(path)
		if err != nil {
			return 0, 0, err
		}
		ns, err := fastest(ticking(tree))
		if err != nil {
			return 0, 0, err
		}
		ours, theirs = min(ours, ns), min(theirs, peer.tick)
	}
	return ours, theirs, nil
}
