//go:build gazebo

package gazebo

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/sim/gz"
	"github.com/btexec/btexec/internal/sim/rig"
)

// A scene is a rig whose failures end the test. Its waits are for states or for simulated time, so
// it does not matter how slowly Gazebo runs.
type scene struct {
	*rig.Rig
	t     *testing.T
	world *rig.Truth
}

func newScene(t *testing.T) *scene {
	s := &scene{t: t}
	s.check(rig.FindGazebo())
	var err error
	s.Rig, err = rig.Open(t.Context(), top)
	s.check(err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("robot %+.2f, box %+.2f, status %+v\n%s", s.robot(), s.world.Pose("box"), s.Status, s.Logs())
		}
		s.check(s.Close())
	})
	s.Patience = 3 * time.Minute
	s.world, err = s.WatchWorld()
	s.check(err)
	return s
}

// mission starts everything, and returns simbot.
func (s *scene) mission(world, tree string) (robot *rig.Process) {
	s.start(rig.Gazebo(world))
	s.executor(tree)
	return s.start(rig.GazeboRobot)
}

func (s *scene) executor(tree string) {
	_, err := s.StartExecutor(tree, rig.SimTime)
	s.check(err)
}

func (s *scene) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) start(command []string) *rig.Process {
	s.t.Helper()
	p, err := s.Start(command)
	s.check(err)
	return p
}

// run runs a command that must succeed.
func (s *scene) run(command ...string) {
	s.t.Helper()
	p := s.start(command)
	p.MayExit = true
	if s.await(p.String(), p.Exited); !p.Succeeded() {
		s.t.Fatalf("%v failed", p)
	}
}

func (s *scene) await(what string, done func() bool) {
	s.t.Helper()
	s.check(s.Await(what, done))
}

func (s *scene) simulate(d time.Duration) {
	s.t.Helper()
	until := s.world.Time() + d
	s.await("simulated time to pass", func() bool { return s.world.Time() >= until })
}

func (s *scene) robot() gz.Pose { return s.world.Pose("robot") }

func distance(p gz.Pose, x, y float64) float64 { return math.Hypot(p.X-x, p.Y-y) }

func (s *scene) awaitDriving() {
	s.t.Helper()
	s.await("the robot to drive", func() bool {
		return distance(s.robot(), 0, 0) > 0.4 && slices.Contains(s.Status.Running, "MoveToPickup")
	})
}

// stopsShort checks that the robot comes to rest, and well before the pickup.
func (s *scene) stopsShort() {
	s.t.Helper()
	s.simulate(time.Second)
	before := s.robot()
	s.simulate(time.Second)
	after := s.robot()
	if distance(after, before.X, before.Y) > 0.002 || math.Abs(after.Yaw-before.Yaw) > 0.002 || distance(after, 2, 1) < 0.3 {
		s.t.Fatalf("the robot did not stop mid-way: it went from %+v to %+v", before, after)
	}
}

func (s *scene) delivers(run uint64) {
	s.t.Helper()
	s.check(s.AwaitResult(run, "SUCCESS"))
	s.check(s.world.CheckDelivered())
}

// charged returns a copy of the world in which the battery of 0.1 Ah starts with another charge.
func (s *scene) charged(ampereHours string) string {
	dir := s.t.TempDir()
	edit := func(name, old, replacement string) string {
		text := read(s.t, "sim/"+name)
		if !bytes.Contains(text, []byte(old)) {
			s.t.Fatalf("%s has no %s", name, old)
		}
		path := filepath.Join(dir, name)
		s.check(os.WriteFile(path, bytes.Replace(text, []byte(old), []byte(replacement), 1), 0o600))
		return path
	}
	robot := edit("robot.sdf", "<initial_charge>0.1<", "<initial_charge>"+ampereHours+"<")
	return edit("warehouse.sdf", "<uri>robot.sdf<", "<uri>"+robot+"<")
}
