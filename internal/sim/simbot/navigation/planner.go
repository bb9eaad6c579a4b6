package navigation

import (
	"errors"
	"math"
	"time"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	spacing     = 0.1  // m between the poses of a path
	longestPath = 1000 // m
)

// The first error code of each action, which means unknown, and what a planner adds to it.
const (
	toPoseErrors       = 200
	throughPosesErrors = 300
	routeErrors        = 400
	smootherErrors     = 500

	planTFError     = 2
	goalOutsideMap  = 4
	noValidRoute    = 5
	noValidPath     = 8
	noViapointGiven = 9
)

type path struct {
	Header simbot.Header
	Poses  []simbot.PoseStamped
}

type planRequest struct {
	Goal, Start        simbot.PoseStamped
	Goals              []simbot.PoseStamped
	UseStart, UsePoses bool
}

func (s *servers) planToPose(request planRequest, _ *actionserver.ServerGoal) (simbot.Task, error) {
	request.Goals = []simbot.PoseStamped{request.Goal}
	p, err := s.plan(request, toPoseErrors)
	return s.answerSoon(resultOf(p, toPoseErrors), err), nil
}

// laterRequest is a planRequest of the releases after Jazzy, in which the goals are a nav_msgs/msg/Goals.
type laterRequest struct {
	Start    simbot.PoseStamped
	Goals    struct{ Goals []simbot.PoseStamped }
	UseStart bool
}

func (s *servers) serveThroughPoses() error {
	const name, typeName = "compute_path_through_poses", "nav2_msgs/action/ComputePathThroughPoses"
	action, err := s.node.Types().Action(typeName)
	if err != nil {
		return err
	}
	if _, err := action.Goal.Lookup("goals.goals"); err != nil {
		return simbot.ServeAction(s.robot, name, typeName, s.planThroughPoses)
	}
	return simbot.ServeAction(s.robot, name, typeName, func(r laterRequest, g *actionserver.ServerGoal) (simbot.Task, error) {
		return s.planThroughPoses(planRequest{Start: r.Start, Goals: r.Goals.Goals, UseStart: r.UseStart}, g)
	})
}

func (s *servers) planThroughPoses(request planRequest, _ *actionserver.ServerGoal) (simbot.Task, error) {
	p, err := s.plan(request, throughPosesErrors)
	return s.answerSoon(resultOf(p, throughPosesErrors), err), nil
}

// route joins the nodes that are nearest to the start and to the goal. The graph has a node in the
// middle of every square metre, and a straight edge between any two.
func (s *servers) route(request planRequest, _ *actionserver.ServerGoal) (simbot.Task, error) {
	if !request.UseStart {
		request.Start = s.robot.Stamped(s.robot.State().Pose)
	}
	var found route
	for _, pose := range []*simbot.PoseStamped{&request.Start, &request.Goal} {
		at := &pose.Pose.Position
		at.X, at.Y = math.Floor(at.X)+0.5, math.Floor(at.Y)+0.5
		found.Nodes = append(found.Nodes, routeNode{*at})
	}
	request.Goals, request.UseStart = []simbot.PoseStamped{request.Goal}, true
	p, err := s.plan(request, routeErrors)
	if !request.UsePoses {
		err = errors.New("the graph has no numbered nodes")
	}
	if err != nil {
		return s.answerSoon(resultOf(p, routeErrors), &failure{routeErrors + noValidRoute, err.Error()}), nil
	}
	found.Header = p.Header
	return s.answerSoon(func(err error) any {
		if err != nil {
			return resultOf(p, routeErrors)(err)
		}
		return result{Path: p, Route: found}
	}, nil), nil
}

type (
	route struct {
		Header simbot.Header
		Nodes  []routeNode
	}
	routeNode struct{ Position geometry.Vector }
)

// smooth returns the path as it is: a straight one is as smooth as can be.
func (s *servers) smooth(request struct{ Path path }, _ *actionserver.ServerGoal) (simbot.Task, error) {
	return s.answerSoon(resultOf(request.Path, smootherErrors), nil), nil
}

// answerSoon takes planning_time. Humble's planner does not look for a cancel meanwhile.
func (s *servers) answerSoon(result func(error) any, err error) simbot.Task {
	planningTime := ros.ParamAs[time.Duration](s.node.Params(), "planning_time")
	return simbot.Task{Result: result, Deaf: !s.node.Types().After("humble"), Start: func(ended func(error)) func() {
		return s.node.After(planningTime, func() { ended(err) }).Stop
	}}
}

// plan joins the goals with straight lines.
func (s *servers) plan(request planRequest, codes uint16) (path, error) {
	if len(request.Goals) == 0 {
		return path{}, &failure{codes + noViapointGiven, "there are no goals"}
	}
	if !request.UseStart {
		request.Start = s.robot.Stamped(s.robot.State().Pose)
	}
	corners, err := planar(append([]simbot.PoseStamped{request.Start}, request.Goals...))
	switch {
	case err != nil:
		return path{}, &failure{codes + planTFError, err.Error()}
	case length(corners) > longestPath:
		return path{}, &failure{codes + goalOutsideMap, "the goal is off the map"}
	case s.blocked:
		return path{}, &failure{codes + noValidPath, "the path is blocked"}
	}
	var poses []simbot.PoseStamped
	for i, to := range corners[1:] {
		from := corners[i]
		dx, dy, steps := to.X-from.X, to.Y-from.Y, math.Ceil(from.Distance(to)/spacing)
		for step := 0.0; step < steps; step++ {
			poses = append(poses, s.robot.Stamped(simbot.Pose{X: from.X + dx*step/steps, Y: from.Y + dy*step/steps, Yaw: math.Atan2(dy, dx)}))
		}
	}
	last := s.robot.Stamped(corners[len(corners)-1])
	return path{last.Header, append(poses, last)}, nil
}

func planar(poses []simbot.PoseStamped) (flat []simbot.Pose, err error) {
	flat = make([]simbot.Pose, len(poses))
	for i := 0; i < len(poses) && err == nil; i++ {
		flat[i], err = poses[i].Planar()
	}
	return flat, err
}

func length(poses []simbot.Pose) (total float64) {
	for i := 1; i < len(poses); i++ {
		total += poses[i-1].Distance(poses[i])
	}
	return total
}
