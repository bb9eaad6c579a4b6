package bt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// Check returns the faults of s itself, without looking inside its children: their number, unknown
// and missing ports, literals of the wrong type, and scripts that do not compile. Build checks
// every Spec in the same way, but only it knows which names are constants.
func (s *Spec) Check() source.Errors {
	var c checker
	c.check(s)
	return c.errs
}

type checker struct {
	errs      source.Errors
	scripts   map[string]*script.Script
	constants *constants.Set // nil outside Build
}

// check reports whether s has no fault.
func (c *checker) check(s *Spec) bool {
	m, before := s.Manifest, len(c.errs)
	if wanted := m.wantedChildren(len(s.Children)); wanted != "" {
		c.errs.Addf(s.Pos, "%s takes %s, but has %d", m.Tag, wanted, len(s.Children))
	}
	for _, a := range s.Attrs {
		pos := s.Pos
		if a.Line != 0 {
			pos.Line = a.Line
		}
		if m.Port(a.Name) == nil && !m.AnyPorts && !a.reserved() {
			c.errs.Addf(pos, "%s has no port %q%s", m.Tag, a.Name, source.SuggestOrList(a.Name, m.portNames()))
		} else if err := c.attr(m, a); err != nil {
			c.errs.Addf(pos, "%s of %s: %v", a.Name, m.Tag, err)
		}
	}
	for i := range m.Ports {
		if p := &m.Ports[i]; p.Required {
			if _, given := p.attr(s.Attrs); !given {
				c.errs.Addf(s.Pos, "%s needs the port %q", m.Tag, p.Name)
			}
		}
	}
	return len(c.errs) == before
}

func (c *checker) attr(m *Manifest, a Attr) (err error) {
	port := m.Port(a.Name)
	switch {
	case strings.TrimSpace(a.Value) == "":
	case slices.Contains(ScriptAttrs[:], a.Name):
		_, err = c.parse(a.Value)
	case a.Name == autoremapAttr || a.Name == sharedAttr:
		_, err = TypeBool.Parse(a.Value)
	case port == nil || port.key(a) != "":
	case port.Type == TypeScript:
		_, err = c.parse(a.Value)
	case port.Type == TypeMessage:
		err = c.message(a.Value)
	case c.constants == nil && constants.MayBeName(a.Value):
	default:
		err = port.check(script.LiteralText(a.Value), cmp.Or(c.constants, new(constants.Set)))
	}
	return err
}

// parse parses each text once, and makes sure that it will bind.
func (c *checker) parse(text string) (*script.Script, error) {
	if s := c.scripts[text]; s != nil {
		return s, nil
	}
	s, err := script.Parse(text)
	if err == nil {
		err = s.Check()
	}
	if err != nil {
		return nil, err
	}
	if c.scripts == nil {
		c.scripts = map[string]*script.Script{}
	}
	c.scripts[text] = s
	return s, nil
}

// wantedChildren says how many children the type takes, or returns "" if count will do.
func (m *Manifest) wantedChildren(count int) string {
	least, most := max(m.MinChildren, 1), m.MaxChildren
	switch {
	case m.Kind.IsLeaf() && count == 0:
		return ""
	case m.Kind.IsLeaf():
		return "no children"
	case m.Kind != KindControl:
		least, most = 1, 1
	}
	switch {
	case count >= least && (count <= most || most == 0):
		return ""
	case most == 0:
		return "at least " + countChildren(least)
	case most == least:
		return "exactly " + countChildren(least)
	}
	return fmt.Sprintf("%d to %s", least, countChildren(most))
}

func countChildren(count int) string {
	if count == 1 {
		return "1 child"
	}
	return fmt.Sprintf("%d children", count)
}

func (m *Manifest) portNames() []string {
	names := make([]string, len(m.Ports))
	for i, p := range m.Ports {
		names[i] = p.Name
	}
	return names
}
