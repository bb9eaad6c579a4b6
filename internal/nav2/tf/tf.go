// Package tf tells where frames are, from /tf and /tf_static, and gives that to expressions.
//
//	tf.go         Frames, the executor extension, with its parameters
//	buffer.go     the newest transform of each frame, and lookups through them
//	history.go    the last ten seconds of a frame
//	functions.go  tf_pose, distance_to and the other functions of leaf declarations
//
// A missing or old transform is unknown.
package tf

import (
	"cmp"
	"time"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// DefaultMaxAge is the default of the parameter tf_max_age.
const DefaultMaxAge = time.Second

// Frames are the transforms that one executor has heard. Without an executor, all are unknown.
type Frames struct {
	buffer
	node         *ros.Node
	listening    bool
	jumps        int
	global, base string
}

// New returns Frames to be attached through their Extension.
func New() *Frames {
	return &Frames{buffer: buffer{frames: map[string]*frame{}, maxAge: DefaultMaxAge}, global: "map", base: "base_link"}
}

// Extension adds the functions and parameters to an executor.
func (f *Frames) Extension() executor.Extension {
	return executor.Extension{Register: f.register, Attach: f.attach}
}

func (f *Frames) attach(e *executor.Executor) error {
	f.node = e.Node()
	params := f.node.Params()
	read := func() {
		f.global, f.base = ros.ParamAs[string](params, "global_frame"), ros.ParamAs[string](params, "robot_base_frame")
		f.maxAge = ros.ParamAs[time.Duration](params, "tf_max_age")
	}
	defer read()
	return params.Declare(
		ros.Param{Name: "global_frame", Default: f.global, Changed: read, Description: "The frame of poses that name none."},
		ros.Param{Name: "robot_base_frame", Default: f.base, Changed: read, Description: "The frame that stands for the robot."},
		ros.Param{
			Name: "tf_max_age", Default: f.maxAge, Min: 0.001, Max: 24 * 60 * 60, Changed: read,
			Description: "Seconds after which a transform from /tf is unknown.",
		})
}

// Listen subscribes to the transforms, once. A tree that needs none is spared their traffic.
func (f *Frames) Listen() {
	if f.node == nil || f.listening {
		return
	}
	f.listening = true
	if err := cmp.Or(f.follow("/tf", false), f.follow("/tf_static", true)); err != nil {
		f.node.Log().Error(err.Error())
	}
}

func (f *Frames) follow(topic string, static bool) error {
	const depth = 100 // as in tf2_ros, since many publishers share the topic
	t, err := f.node.Types().Message("tf2_msgs/msg/TFMessage")
	if err != nil {
		return err
	}
	warned := false
	_, err = f.node.Follow(topic, t, depth, func(payload []byte, _ ros.GUID) {
		if err := f.add(payload, static, f.now()); err != nil && !warned {
			warned = true
			f.node.Log().Warn("a message on " + topic + " cannot be read: " + err.Error())
		}
	})
	return err
}

// now returns the time, and drops the transforms from before a jump in it.
func (f *Frames) now() moment {
	if f.node == nil {
		return moment{}
	}
	if jumps := f.node.TimeJumps(); jumps != f.jumps {
		f.jumps = jumps
		f.dropMoving()
	}
	return moment{f.node.Time(), f.node.Elapsed()}
}

// Lookup returns the pose of one frame within another, without allocating. "" stands for the
// robot's frame and the global one. The error is a *leaves.UnknownError.
func (f *Frames) Lookup(frame, within string) (geometry.Pose, error) {
	return f.lookupStamped(frame, within, 0)
}

func (f *Frames) lookupStamped(frame, within string, stamp ros.Time) (geometry.Pose, error) {
	return f.lookupAt(cmp.Or(frame, f.base), f.orGlobal(within), f.now(), stamp)
}

func (f *Frames) orGlobal(frame string) string { return cmp.Or(frame, f.global) }
