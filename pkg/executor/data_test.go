package executor_test

import (
	"strings"
	"testing"
)

func TestDataFilesAreReadAgainByAReload(t *testing.T) {
	r := newRig(t)
	site := r.write("site.yaml", "limits: {speed: 1, turn: 2}\nshelf: 7")
	r.run(`<Sequence><Log message="{limits.speed} {limits['turn']} {shelf} {given}" level="warn"/><Drive/></Sequence>`,
		"data_files:="+site, "blackboard.limits.turn:=3", "blackboard.shelf:=A7", "blackboard.given:=1")
	r.check(r.Logs.FilterMessageSnippet("never-written").Len() == 0, "an entry that is given counts as never written")
	r.logged(second, "1 3 A7 1")

	r.write("site.yaml", "limits: {speed: 4, turn: 5}")
	r.call("reload", "std_srvs/srv/Trigger", nil)
	r.logged(2*second, "4 3 A7 1")

	r.write("site.yaml", "limits: {speed: 0,5}")
	response := r.call("reload", "std_srvs/srv/Trigger", nil)
	r.check(strings.Contains(response.Get("message").Text(), "site.yaml:1: "), "the response is %v", response)
	r.check(r.entry("limits").Get("speed").Int() == 4, "limits is %v", r.entry("limits"))
}
