package rig

import (
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/btexec/btexec/internal/sim/gz"
)

// boxAtDropOff is the centre of the box when it stands on the drop-off station of World.
var boxAtDropOff = gz.Vector{X: 2.6, Y: -1.5, Z: 0.2}

// Truth is what Gazebo says of its world, heard directly and not through the robot.
type Truth struct {
	mu    sync.Mutex
	poses gz.Poses
	time  time.Duration
}

// WatchWorld follows the Gazebo of the rig's partition, whenever one is running.
func (r *Rig) WatchWorld() (*Truth, error) {
	t := &Truth{}
	settings, err := gz.SettingsFrom(func(name string) (string, bool) { return r.getenv(name), r.getenv(name) != "" })
	if err != nil {
		return nil, err
	}
	node, err := gz.Open(settings,
		gz.Subscribe("/world/warehouse/dynamic_pose/info", func(m gz.Poses) {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.poses = m
		}),
		gz.Subscribe("/clock", func(m gz.Clock) {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.time = m.Sim
		}))
	if err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, node.Close)
	return t, nil
}

// Pose returns where a model is: "robot" or "box".
func (t *Truth) Pose(model string) gz.Pose {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.poses[model]
}

// Time returns the simulated time.
func (t *Truth) Time() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.time
}

// CheckDelivered fails unless the box stands on the drop-off station.
func (t *Truth) CheckDelivered() error {
	box, want := t.Pose("box"), boxAtDropOff
	if math.Hypot(box.X-want.X, box.Y-want.Y) < 0.08 && math.Abs(box.Z-want.Z) < 0.01 {
		return nil
	}
	return fmt.Errorf("the box is at %+.2f, not on the drop-off station at %+.2f", box.Vector, want)
}
