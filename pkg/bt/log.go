package bt

import (
	"fmt"
	"strings"

	"github.com/btexec/btexec/pkg/script"
)

var _ = addition(Manifest{
	Tag: "Log", Kind: KindAction, Traits: Traits{Instant: true}, Description: "Writes a message to the log, and succeeds.",
	Ports: []PortInfo{
		{Name: "message", Type: TypeMessage, Required: true, Description: "Text in which each {key} is filled in."},
		{
			Name: "level", Type: TypeString, Default: "info", NotBlank: true, Description: "debug, info, warn or error.",
			Check: func(v script.Value) error {
				_, err := parseLevel(v.String())
				return err
			},
		},
	},
	Build: func(b *Builder) (Behavior, error) { return &logNode{b.messageOf("message"), b.Port("level")}, nil },
})

// OnLog makes the tree call f for each tick of a Log node, with the level debug, info, warn or error,
// and for each of a Fail node that has a message, with the level fail.
// The text may hold anything that a message or a file did. Without f, it goes nowhere.
func (t *Tree) OnLog(f func(n *Node, level, text string)) { t.log = f }

type logNode struct {
	message *message
	level   *Port
}

func (l *logNode) Tick(n *Node) Status {
	level, err := parseLevel(l.level.Text())
	if err != nil {
		n.Abort(fmt.Errorf("%s: %w", l.level.describe(), err))
	}
	text := l.message.fill(n)
	if n.tree.log != nil {
		n.tree.log(n, level, text)
	}
	return Success
}

func parseLevel(text string) (string, error) {
	for _, level := range [...]string{"debug", "info", "warn", "error"} {
		if strings.EqualFold(text, level) || level == "warn" && strings.EqualFold(text, "warning") {
			return level, nil
		}
	}
	return "", fmt.Errorf("%.60q is not debug, info, warn or error", text)
}
