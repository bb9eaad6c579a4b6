package watchdog

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/pkg/ros"
)

func newFile(t testing.TB) *os.File {
	file := memexec.Must(os.Create(filepath.Join(t.TempDir(), "ledger")))
	t.Cleanup(func() { file.Close() })
	return file
}

func TestTheLedgerListsWhatStandsAndReusesItsSpace(t *testing.T) {
	const most = 20
	random, l := rand.New(rand.NewPCG(1, 0)), newLedger(newFile(t))
	standing := map[goal]line{}
	var order []goal
	for i := range 1000 {
		if len(order) < most && random.IntN(2) == 0 {
			g := goalOn("/"+strings.Repeat("a", random.IntN(200)), ros.GoalID{byte(i), byte(i >> 8), 1})
			standing[g], order = memexec.Must(l.add(duty{Cancel: &g})), append(order, g)
		} else if len(order) > 0 {
			memexec.Must(0, l.strike(standing[order[0]]))
			delete(standing, order[0])
			order = order[1:]
		}
		duties := memexec.Must(readLedger(l.file))
		if len(duties) != len(standing) {
			t.Fatalf("step %d: %d duties are listed, want %d", i, len(duties), len(standing))
		}
		for _, d := range duties {
			if _, stands := standing[*d.Cancel]; !stands {
				t.Fatalf("step %d: %v is listed", i, d.Cancel)
			}
		}
	}
	if limit := int64(most * (256 + 512 + 1024)); l.size > limit {
		t.Errorf("the file has grown to %d bytes", l.size)
	}
}

func TestAHalfWrittenLineCostsNoOther(t *testing.T) {
	l := newLedger(newFile(t))
	memexec.Must(l.add(duty{Cancel: &ours}))
	torn := memexec.Must(l.add(duty{Cancel: &theirs}))
	memexec.Must(0, l.file.Truncate(torn.offset+20))
	if duties := memexec.Must(readLedger(l.file)); len(duties) != 1 || *duties[0].Cancel != ours {
		t.Errorf("the duties are %v", duties)
	}
}
