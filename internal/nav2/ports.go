package nav2

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

const (
	poseType = "geometry_msgs/msg/PoseStamped"
	pathType = "nav_msgs/msg/Path"
)

func floatPort(name, value, description string) bt.PortInfo {
	return bt.PortInfo{Name: name, Type: bt.TypeFloat, Default: value, Description: description}
}

func messagePort(name string, direction bt.Direction, typeName, description string) bt.PortInfo {
	return bt.PortInfo{Name: name, Direction: direction, TypeName: typeName, Opaque: true, Description: description}
}

var (
	goalPorts = []bt.PortInfo{
		{Name: "goal", Default: "{goal}", TypeName: poseType, Opaque: true, Description: "The goal to watch."},
		{Name: "goals", Default: "{goals}", TypeName: poseType + "[]", Opaque: true, Description: "The goals to watch."},
	}
	globalFramePort = bt.PortInfo{Name: "global_frame", Type: bt.TypeString, Opaque: true, Description: "By default, the parameter of this name."}
	baseFramePort   = bt.PortInfo{
		Name: "robot_base_frame", Aliases: []string{"robot_frame"}, Type: bt.TypeString, Opaque: true,
		Description: "By default, the parameter of this name.",
	}
)

// optionalText returns a port's text, or "" if it has no value.
func optionalText(p *bt.Port) string {
	if !p.IsSet() {
		return ""
	}
	return p.Text()
}

// A number is a numeric port with a lower limit.
type number struct {
	port     *bt.Port
	positive bool // otherwise zero is allowed too
}

const positive, notNegative = true, false

// check refuses a value that is out of range. At build time, only a literal has one.
func (p number) check() error {
	v, _ := p.port.Get() // reading the port reports any other fault
	switch x := v.Float(); {
	case !v.IsNumber() || x > 0 || x == 0 && !p.positive:
		return nil
	case p.positive:
		return fmt.Errorf("port %s: %v is not above zero", p.port.Info().Name, v)
	default:
		return fmt.Errorf("port %s: %v is not zero or more", p.port.Info().Name, v)
	}
}

func (p number) get(n *bt.Node) float64 {
	if err := p.check(); err != nil {
		n.Abort(err)
	}
	return p.port.Float()
}

// forever is how long a timer runs that only Fire ends.
const forever = 50 * 365 * 24 * time.Hour

func seconds(s float64) time.Duration { return time.Duration(min(s, forever.Seconds()) * 1e9) }

// A watch notices when the values of ports change.
type watch struct {
	ports []*bt.Port
	seen  []script.Value
}

func newWatch(b *bt.Builder, ports ...string) *watch {
	w := &watch{seen: make([]script.Value, len(ports))}
	for i, name := range ports {
		w.ports = append(w.ports, b.Port(name))
		b.Keep(&w.seen[i])
	}
	b.AtEnd(func() { clear(w.seen) })
	return w
}

func watchGoal(b *bt.Builder) *watch { return newWatch(b, "goal", "goals") }

// changed reports whether a value differs from that at the last call.
func (w *watch) changed() (changed bool) {
	for i, p := range w.ports {
		changed = changed || !p.Value().Equal(w.seen[i])
		w.seen[i] = p.Value()
	}
	return changed
}

// fresh reports whether a node is ticked for the first time since its parent reset it.
func fresh(n *bt.Node) bool { return n.Status() == bt.Idle || n.Status() == bt.Skipped }
