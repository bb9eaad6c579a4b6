package recorder

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/internal/testkit/journaltest"
	"github.com/btexec/btexec/internal/watch/journal"
)

// A session is one executor's use of a recording.
type session struct {
	*journaltest.Rig
	*Recorder
	journal *journal.Journal
}

func start(t *testing.T, path string) session {
	t.Helper()
	s := session{Rig: journaltest.New(t, journaltest.Warehouse(1), 1), journal: journal.Start(journal.Options{})}
	var err error
	if s.Recorder, err = Start(s.journal, path, MinSize); err != nil {
		t.Fatal(err)
	}
	s.journal.Put(s.Key())
	return s
}

func (s session) tick(text string) {
	f := s.Tick()
	if s.journal.WantsKey() {
		f = s.Key()
	}
	f.Events = append(f.Events, journal.Event{Cause: true, Text: text})
	s.journal.Put(f)
}

// tickUntil keeps the frames coming until a condition holds.
func (s session) tickUntil(t *testing.T, text string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out")
		}
		s.tick(text)
	}
}

func (s session) close(t *testing.T) {
	t.Helper()
	s.journal.Close()
	<-s.done
	if err := s.Wait(); err != nil {
		t.Fatal(err)
	}
}

// causes reads a recording that must be undamaged.
func causes(t *testing.T, path string) string {
	t.Helper()
	var text strings.Builder
	if damage, err := ReadFile(path, PrintCauses(&text, time.UTC, false)); err != nil || damage != nil {
		t.Fatal(damage, err)
	}
	return text.String()
}

func size(path string) int {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return int(info.Size())
}

func TestARestartKeepsTheRecordOfTheCrash(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "robot.jsonl")
	for _, text := range []string{"first", "second"} {
		s := start(t, path)
		s.tick(text)
		s.close(t)
		f, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := f.WriteString(`{"time":1,"tick":2,"transi`); errors.Join(err, f.Close()) != nil {
			t.Fatal(err)
		}
	}
	if got := causes(t, path); !strings.Contains(got, "first") || !strings.HasSuffix(got, "second\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheSizeIsBoundedAndEachHalfOpens(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "robot.jsonl")
	s := start(t, path)
	rotations, before := 0, 0
	s.tickUntil(t, strings.Repeat("x", 1000), func() bool {
		now := size(path)
		if now < before {
			rotations++
		}
		if before = now; max(now, size(path+olderSuffix)) > MinSize/2 {
			t.Fatalf("the files have %d and %d bytes", now, size(path+olderSuffix))
		}
		return rotations == 2
	})
	s.close(t)
	both := causes(t, path)
	if err := os.Rename(path+olderSuffix, path+"-older"); err != nil {
		t.Fatal(err)
	}
	if older := causes(t, path+"-older"); older == "" || !strings.HasPrefix(both, older) {
		t.Error("the recording does not start with its older half")
	}
	causes(t, path)
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"tree.xml", "log.1"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("<Sequence/>"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	s := start(t, filepath.Join(dir, "busy"))
	defer s.close(t)
	for name, want := range map[string]string{
		"tree.xml": "is not a recording", "log": "log.1: this exists", ".": "is not a recording", "busy": "another process",
	} {
		if _, err := Start(s.journal, filepath.Join(dir, name), MinSize); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

// inChild runs the calling test again in a process of its own, where it returns nil.
func inChild(t *testing.T) (child *exec.Cmd, path string) {
	if path = os.Getenv("RECORDER_TEST_FILE"); path != "" {
		return nil, path
	}
	t.Parallel()
	path = filepath.Join(t.TempDir(), "robot.jsonl")
	child = exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "RECORDER_TEST_FILE="+path)
	return child, path
}

func TestSIGKILL(t *testing.T) {
	child, path := inChild(t)
	if child == nil {
		s := start(t, path)
		s.tickUntil(t, "working", func() bool { return size(path) > 50_000 })
		s.tick("the last words")
		s.tickUntil(t, "working", func() bool { return strings.Contains(causes(t, path), "the last words") })
		fmt.Println("ready")
		s.tickUntil(t, "working", func() bool { return false })
	}
	out, err := child.StdoutPipe()
	if err = errors.Join(err, child.Start()); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "ready\n" {
		t.Fatalf("the child said %q", line)
	}
	if err := child.Process.Kill(); err != nil || child.Wait() == nil {
		t.Fatal("the child was not killed:", err)
	}
	if !strings.Contains(causes(t, path), "the last words") {
		t.Error("the last words are missing")
	}
}

// A limit on the size of files stands in for a full disk: a write takes a part and then fails.
func TestFullDisk(t *testing.T) {
	child, path := inChild(t)
	if child == nil {
		signal.Ignore(unix.SIGXFSZ)
		var unlimited unix.Rlimit
		err := unix.Getrlimit(unix.RLIMIT_FSIZE, &unlimited)
		if err = errors.Join(err, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 50_000, Max: unlimited.Max})); err != nil {
			t.Fatal(err)
		}
		s := start(t, path)
		s.tickUntil(t, "before", func() bool { return errors.Is(s.Err(), unix.EFBIG) && s.journal.Dropped() > 0 })
		if err := unix.Setrlimit(unix.RLIMIT_FSIZE, &unlimited); err != nil {
			t.Fatal(err)
		}
		s.tickUntil(t, "between", func() bool { return s.Err() == nil })
		s.tick("after")
		s.close(t)
		return
	}
	if out, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	got := causes(t, path)
	if _, rest, _ := strings.Cut(got, "frames were dropped"); !strings.HasSuffix(rest, "after\n") {
		t.Errorf("want the dropped frames counted and then the rest, got:\n%s", got)
	}
}

// hungDisk takes no write until it is released.
type hungDisk struct {
	store
	release chan struct{}
}

func (d hungDisk) Write(lines []byte) (int, error) {
	<-d.release
	return d.store.Write(lines)
}

func TestAHungDiskHoldsUpNobody(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "robot.jsonl")
	f, err := openFile(path, MinSize)
	if err != nil {
		t.Fatal(err)
	}
	disk := hungDisk{f, make(chan struct{})}
	s := session{Rig: journaltest.New(t, `<Busy/>`, 1), journal: journal.Start(journal.Options{})}
	s.Recorder = newRecorder(s.journal, disk, 1000)
	go s.run(s.journal.Done())
	s.journal.Put(s.Key())
	s.tickUntil(t, "working", func() bool { return s.journal.Dropped() > 100 })
	s.journal.Close()
	if s.Wait() == nil {
		t.Error("Wait does not report the hung disk")
	}
	close(disk.release)
	<-s.done
	if got := causes(t, path); !strings.Contains(got, "frames were dropped") {
		t.Errorf("got:\n%s", got)
	}
}
