package main

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/btexec/btexec/internal/sim/rig"
	"github.com/btexec/btexec/pkg/source"
)

type element struct {
	XMLName  xml.Name
	Children []element `xml:",any"`
}

// readTree returns a line for each node of a bare tree, in the order of the executor's node ids.
func readTree(path string) ([]string, error) {
	text, err := source.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var root element
	if err := xml.NewDecoder(bytes.NewReader(text)).Decode(&root); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return root.lines("", ""), nil
}

func (e element) lines(branch, below string) []string {
	lines := []string{branch + e.XMLName.Local}
	for i, child := range e.Children {
		if i < len(e.Children)-1 {
			lines = append(lines, child.lines(below+"├─ ", below+"│  ")...)
		} else {
			lines = append(lines, child.lines(below+"└─ ", below+"   ")...)
		}
	}
	return lines
}

var colours = map[string]string{"RUNNING": "33", "SUCCESS": "32", "FAILURE": "31", "HALTED": "35"}

// A screen prints the story. A terminal gets the tree below it, redrawn in place; a pipe or a file
// gets the tree each time it changes.
type screen struct {
	out          io.Writer
	live, colour bool
	start        time.Time
	tree         []string
	seen         *rig.Observations
	shown        string
}

func newScreen(out *os.File, tree []string, seen *rig.Observations) *screen {
	live := term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	return &screen{out: out, live: live, colour: live && os.Getenv("NO_COLOR") == "", start: time.Now(), tree: tree, seen: seen}
}

func (s *screen) say(text string) {
	line := fmt.Sprintf("%5.1f s  %s\n", time.Since(s.start).Seconds(), text)
	if s.live {
		s.redraw(line, s.shown)
	} else {
		fmt.Fprint(s.out, line)
	}
}

func (s *screen) refresh() {
	switch picture := s.picture(); {
	case s.live:
		if panel := picture + s.summary(); panel != s.shown {
			s.redraw("", panel)
		}
	case picture != s.shown && len(s.seen.Transitions) > 0:
		s.shown = picture
		fmt.Fprint(s.out, picture, "\n")
	}
}

// redraw replaces the panel, with wrapping off so that its height is its number of lines.
func (s *screen) redraw(above, panel string) {
	up := strings.Repeat("\x1b[A", strings.Count(s.shown, "\n"))
	fmt.Fprintf(s.out, "\r%s\x1b[J%s\x1b[?7l%s\x1b[?7h", up, above, panel)
	s.shown = panel
}

// picture shows each node with the last thing that it did.
func (s *screen) picture() string {
	statuses := map[int]string{}
	for _, t := range s.seen.Transitions {
		if t.Status != "IDLE" {
			statuses[t.Node] = t.Status
		}
	}
	text := "\n"
	for id, line := range s.tree {
		status := statuses[id]
		if s.colour {
			status = "\x1b[" + colours[status] + "m" + status + "\x1b[m"
		}
		text += strings.TrimRight(fmt.Sprintf("%9s%-30s%s", "", line, status), " ") + "\n"
	}
	return text
}

func (s *screen) summary() string {
	o, estop := s.seen, "released"
	if o.EmergencyStop {
		estop = "PRESSED"
	}
	return fmt.Sprintf("\n%9sat (%.2f, %.2f) m   %.1f m/s   battery %.0f%%   e-stop %s\n", "", o.X, o.Y, math.Abs(o.Speed), 100*o.Battery, estop)
}
