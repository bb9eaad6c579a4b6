package serve_test

import (
	"testing"

	"github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/ros"
)

func TestTheMessageOfAFailIsTheReasonOfAServedGoal(t *testing.T) {
	r := servetest.New(t, "jazzy")
	servetest.Must(0, launch(r, `<Fail message="{dock_id} is taken"/>`, "serve.result.error_code:=len(reason)"))
	g := r.Client("mission", dockType).Send("dock_id: bay 2")
	r.Await("the result", g.Over)
	if g.Status != ros.GoalAborted || g.Result.Get("error_code").Int() != int64(len("bay 2 is taken")) {
		t.Errorf("got %v, %v", g.Status, g.Result)
	}
	if warnings := r.Logs.FilterMessageSnippet("never-written").All(); len(warnings) > 0 {
		t.Errorf("a field of the goal counts as never written: %v", warnings)
	}
}
