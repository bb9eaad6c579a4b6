package ros_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// staleNode returns a node that was built with its own definition of one type, and that sends
// whatever its servers' definition is, as a stock client does.
func (w *world) staleNode(file, definition string) *ros.Node {
	prefix := w.t.TempDir()
	path := filepath.Join(prefix, "share", file)
	check(w.t, os.MkdirAll(filepath.Dir(path), 0o750))
	check(w.t, os.WriteFile(path, []byte(definition), 0o600))
	p := w.Join()
	node := must(ros.NewNode(hashBlind{p}, ros.Options{Name: "stale", Types: rosmsg.NewRegistry("humble", prefix)}))
	p.DriveNode(node)
	return node
}

// hashBlind hides the type hashes of other endpoints.
type hashBlind struct{ ros.Transport }

func (b hashBlind) Next(ev *ros.Event) bool {
	ok := b.Transport.Next(ev)
	ev.Endpoint.UserData = ""
	return ok
}

func TestAServiceIgnoresAClientOfAnotherDefinition(t *testing.T) {
	for _, definition := range []string{"int64 b\nint64 a\n---\nint64 sum\n", "int64 a\nint64 b\n---\nfloat64 sum\n"} {
		w := newWorld(t, memnet.Options{})
		served := 0
		server := w.node("server")
		must(ros.Serve(server, "add", addType, func(in addends) sum {
			served++
			return add(in)
		}))
		client := must(w.staleNode("example_interfaces/srv/AddTwoInts.srv", definition).Connect("add", addType))
		w.settle()
		must(ros.Call(client, nil, time.Second, func(sum, error) {}))
		w.settle()
		equal(t, served, 0)
		w.wantLog("the client of /add (node /stale) has another definition")
		equal(t, call[sum](w, w.node("client"), "add", addType, addends{1, 2}), sum{3})
	}
}

func TestAnActionRejectsAClientOfAnotherDefinition(t *testing.T) {
	for _, definition := range []string{"float64 effort\nfloat64 position\n---\n---\n", "GripperCommand command\n---\nbool done\n---\n"} {
		w := newWorld(t, memnet.Options{})
		server := must(rostest.NewServer(w.node("hand"), "grip", gripperType, rostest.Options{}))
		stale := w.staleNode("control_msgs/action/GripperCommand.action", definition)
		action := must(stale.Types().Action(gripperType))
		var answers []bool
		client := must(actionclient.New(stale, "grip", action, actionclient.Handlers{
			Goal: func(_ ros.GUID, _ ros.GoalID, accepted bool) { answers = append(answers, accepted) },
		}))
		w.settle()
		check(t, client.SendGoal(ros.GoalID{1}, must(action.Goal.Marshal(nil, struct{}{}))))
		w.settle()
		equal(t, answers, []bool{false})
		equal(t, server.Last() == nil, true)
		w.wantLog("has another definition")
	}
}
