//go:build linux

package respawn

import (
	"os"
	"testing"
)

func TestOnlyACrashOfTheSameNodeInThisBootCounts(t *testing.T) {
	first := record{Node: Node{Name: "/bt_executor", Tree: "a.xml"}, Boot: "one", Origin: started("x:30 < systemd:1")}
	crash := func(m *Marker) error { return m.file.Close() }
	for name, test := range map[string]struct {
		end       func(*Marker) error
		change    func(*record)
		respawned bool
		files     int
	}{
		"a crash":        {crash, func(*record) {}, true, 1},
		"an exit":        {(*Marker).Remove, func(*record) {}, false, 1},
		"a live twin":    {func(*Marker) error { return nil }, func(*record) {}, false, 2},
		"a reboot":       {crash, func(r *record) { r.Boot = "two" }, false, 1},
		"another domain": {crash, func(r *record) { r.Domain = "7" }, false, 2},
		"another name":   {crash, func(r *record) { r.Name = "/other" }, false, 2},
		"another tree":   {crash, func(r *record) { r.Tree = "b.xml" }, false, 2},
	} {
		t.Run(name, func(t *testing.T) {
			dir, second := t.TempDir(), first
			test.change(&second)
			old, err := mark(dir, first)
			if err != nil {
				t.Fatal(err)
			}
			defer old.file.Close()
			if err := test.end(old); err != nil {
				t.Fatal(err)
			}
			m, err := mark(dir, second)
			if err != nil {
				t.Fatal(err)
			}
			defer m.file.Close()
			if files, _ := os.ReadDir(dir); m.Respawned != test.respawned || len(files) != test.files {
				t.Errorf("Respawned is %v with %d files, want %v with %d", m.Respawned, len(files), test.respawned, test.files)
			}
		})
	}
}

func TestOwnOriginBeginsWithThisProcessAndItsParent(t *testing.T) {
	o, err := ownOrigin()
	if err != nil {
		t.Fatal(err)
	}
	if o.Lineage[0].PID != os.Getpid() || o.Lineage[1].PID != os.Getppid() || o.Lineage[0].Started < o.Lineage[1].Started {
		t.Errorf("the lineage is %+v", o.Lineage)
	}
}
