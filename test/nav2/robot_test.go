//go:build nav2

package nav2_test

import (
	"context"
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/geometry"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A world is a map with a pillar in it, and a robot at the origin.
type world struct {
	namespace     string
	width, height float64 // in metres, from the corner
	cellSize      float64
	period        time.Duration // of the odometry and the transforms
	joints        int           // moving frames below base_link, in a message of their own
}

const (
	corner           = -5.0
	pillarX, pillarY = -3.0, -3.0
)

var smallWorld = world{namespace: "/", width: 10, height: 10, cellSize: 0.1, period: 40 * time.Millisecond}

func (w world) newNode(t *testing.T, net *wiretest.Net, name string) *ros.Node {
	args, _, err := ros.ParseArgs([]string{"--ros-args", "-r", "__ns:=" + w.namespace})
	st.Must(0, err)
	return st.Must(ros.NewNode(net.Open(t), ros.Options{Name: name, Args: args, Types: rosmsg.Default(), Minimal: true}))
}

// A robot obeys cmd_vel, and publishes its odometry, its transforms and a map.
type robot struct {
	mu sync.Mutex
	robotState
	commandedAt time.Time
}

type robotState struct {
	x, y, yaw, speed, turn float64
	stamp                  ros.Time
}

type header struct {
	Stamp   ros.Stamp
	FrameID string
}

type twist struct{ Linear, Angular geometry.Vector }

type transform struct {
	Header       header
	ChildFrameID string
	Transform    struct {
		Translation geometry.Vector
		Rotation    geometry.Quaternion
	}
}

func startRobot(t *testing.T, net *wiretest.Net, w world) *robot {
	r := &robot{}
	node := w.newNode(t, net, "robot")
	for _, topic := range []string{"cmd_vel", "cmd_vel_nav"} { // Nav2's launch file remaps it
		st.Must(ros.Listen(node, topic, "geometry_msgs/Twist", r.command))
	}
	w.publishMap(node)
	frames := st.Must(node.Advertise("tf", "tf2_msgs/TFMessage", ros.DefaultQoS))
	odometry := st.Must(node.Advertise("odom", "nav_msgs/Odometry", ros.DefaultQoS))
	joints := make([]transform, w.joints)
	for i := range joints {
		joints[i].Header.FrameID, joints[i].ChildFrameID = "base_link", fmt.Sprint("joint_", i)
	}
	node.Every(w.period, func() {
		s := r.step(node.Time())
		origin := transform{Header: header{ros.StampOf(s.stamp), "map"}, ChildFrameID: "odom"}
		base := transform{Header: header{ros.StampOf(s.stamp), "odom"}, ChildFrameID: "base_link"}
		origin.Transform.Rotation = geometry.Heading(0)
		base.Transform.Translation, base.Transform.Rotation = geometry.Vector{X: s.x, Y: s.y}, geometry.Heading(s.yaw)
		node.Warn(frames.Publish(struct{ Transforms []transform }{[]transform{origin, base}}))
		for i := range joints {
			joints[i].Header.Stamp, joints[i].Transform.Rotation = base.Header.Stamp, geometry.Heading(s.x)
		}
		if len(joints) > 0 {
			node.Warn(frames.Publish(struct{ Transforms []transform }{joints}))
		}
		node.Warn(odometry.Publish(struct {
			Header header
			Twist  struct{ Twist twist }
		}{base.Header, struct{ Twist twist }{twist{geometry.Vector{X: s.speed}, geometry.Vector{Z: s.turn}}}}))
	})
	ctx, stop := context.WithCancel(context.Background())
	var spinning sync.WaitGroup
	spinning.Go(func() {
		for ctx.Err() == nil {
			node.Wait(ros.Never) // at most until the next step
			node.Spin()
		}
	})
	t.Cleanup(func() {
		stop()
		spinning.Wait()
	})
	return r
}

func (w world) publishMap(node *ros.Node) {
	var grid struct {
		Header header
		Info   struct {
			Resolution    float64
			Width, Height uint32
			Origin        geometry.Pose
		}
		Data []int8
	}
	columns, rows := int(math.Round(w.width/w.cellSize)), int(math.Round(w.height/w.cellSize))
	grid.Header.FrameID = "map"
	grid.Info.Resolution, grid.Info.Width, grid.Info.Height = w.cellSize, uint32(columns), uint32(rows)
	grid.Info.Origin = geometry.Pose{Position: geometry.Vector{X: corner, Y: corner}, Orientation: geometry.Heading(0)}
	grid.Data = make([]int8, columns*rows)
	for i := range grid.Data {
		if math.Hypot(corner+float64(i%columns)*w.cellSize-pillarX, corner+float64(i/columns)*w.cellSize-pillarY) < 1 {
			grid.Data[i] = 100
		}
	}
	st.Must(0, st.Must(node.Advertise("/map", "nav_msgs/OccupancyGrid", ros.LatchedQoS)).Publish(grid))
}

func (r *robot) command(v twist) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.speed, r.turn, r.commandedAt = v.Linear.X, v.Angular.Z, time.Now()
}

func (r *robot) step(now ros.Time) robotState {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.commandedAt) > 500*time.Millisecond { // as a base's own watchdog does
		r.speed, r.turn = 0, 0
	}
	dt := min(now.Sub(r.stamp), 100*time.Millisecond).Seconds()
	r.x, r.y, r.yaw = r.x+r.speed*dt*math.Cos(r.yaw), r.y+r.speed*dt*math.Sin(r.yaw), r.yaw+r.turn*dt
	r.stamp = now
	return r.robotState
}

func (r *robot) state() robotState {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.robotState
}
