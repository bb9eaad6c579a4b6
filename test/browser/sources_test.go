package browser_test

import (
	"encoding/json"
	"sync"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/internal/watch/monitor"
	"github.com/btexec/btexec/internal/watch/recorder"
	"github.com/btexec/btexec/internal/watch/replay"
)

func listen(t testing.TB, address string, source monitor.Source) *monitor.Server {
	t.Helper()
	server, err := monitor.Listen(address, source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func (p *page) serve(source monitor.Source) {
	p.t.Helper()
	p.open(listen(p.t, "0", source).URL())
}

func recordingOf(t testing.TB, input replay.Input) *replay.Recording {
	t.Helper()
	recording, err := replay.Open(input)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(recording.Close)
	return recording
}

// replay shows the frames that record puts as a recording.
func (p *page) replay(record func(put func(*journal.Frame))) {
	p.t.Helper()
	recording := recordingOf(p.t, replay.Input{Read: func(visit recorder.Visitor) (err error) {
		record(func(f *journal.Frame) {
			if err == nil {
				err = visit(f, nil)
			}
		})
		return err
	}})
	if err := recording.Err(); err != nil {
		p.t.Fatal(err)
	}
	p.serve(monitor.Recorded(recording))
}

// A puppet stands in for an executor: it sends the frames that it is given, and heartbeats.
type puppet struct {
	monitor.Live
	t testing.TB
	// Holding its lock stalls it, as a tick that never returns would.
	sync.Mutex
	stop func()
}

func newPuppet(t testing.TB, key *journal.Frame) *puppet {
	x := &puppet{t: t}
	x.Journal = journal.Start(journal.Options{History: monitor.History})
	x.put(key)
	stopped := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-time.After(200 * time.Millisecond):
				x.put(&journal.Frame{Heartbeat: true})
			case <-stopped:
				return
			}
		}
	})
	x.stop = sync.OnceFunc(func() {
		close(stopped)
		beating.Wait()
		x.Journal.Close()
	})
	t.Cleanup(x.stop)
	return x
}

func (x *puppet) put(f *journal.Frame) {
	x.Lock()
	defer x.Unlock()
	f.Time = time.Now().UnixMicro()
	x.Journal.Put(f)
}

// say puts a frame that is written as JSON.
func (x *puppet) say(text string) {
	x.t.Helper()
	var f journal.Frame
	if err := json.Unmarshal([]byte(text), &f); err != nil {
		x.t.Fatal(err)
	}
	x.put(&f)
}
