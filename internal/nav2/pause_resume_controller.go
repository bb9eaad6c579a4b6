package nav2

import (
	"errors"
	"slices"

	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// A pauseState is also the index of the child that runs in it.
type pauseState int

const (
	resumed pauseState = iota
	paused
	pausing
	resuming
)

func (r *robot) pauseResumeControllerType() *bt.Manifest {
	return &bt.Manifest{
		Tag: "PauseResumeController", Kind: bt.KindControl, MinChildren: 1, MaxChildren: 4,
		Description: "Runs its first child until a service pauses it. The others run while paused, on pausing and on resuming.",
		Ports: []bt.PortInfo{
			{Name: "pause_service_name", Type: bt.TypeString, Required: true, Description: "A std_srvs/srv/Trigger to offer."},
			{Name: "resume_service_name", Type: bt.TypeString, Required: true, Description: "Another."},
		},
		Traits: bt.Traits{Waits: true},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			c := &pauseResumeController{robot: r, Link: leaf.NewLink(b)}
			c.pauseName, c.resumeName = b.Port("pause_service_name").Value().Text(), b.Port("resume_service_name").Value().Text()
			if c.pauseName == "" || c.resumeName == "" || c.pauseName == c.resumeName {
				return nil, errors.New("pause_service_name and resume_service_name must be two names, written out")
			}
			b.Attach(&c.Link)
			b.Keep((*int)(&c.state), (*int)(&c.requested))
			b.AtEnd(c.leave)
			return c, errors.Join(r.offerPauseService(c.pauseName), r.offerPauseService(c.resumeName))
		},
	}
}

type pauseResumeController struct {
	leaf.Link
	robot                 *robot
	pauseName, resumeName string

	state     pauseState
	requested pauseState // pausing or resuming, until a tick has acted on it; otherwise resumed
}

func (c *pauseResumeController) Tick(n *bt.Node) bt.Status {
	if !slices.Contains(c.robot.pausable, c) {
		c.robot.pausable = append(c.robot.pausable, c)
	}
	if c.requested != resumed {
		n.ResetChildren()
		c.state, c.requested = c.requested, resumed
	}
	status := bt.Success
	if int(c.state) < n.NumChildren() {
		status = n.Child(int(c.state)).Tick()
	}
	switch {
	case status == bt.Running:
		return status
	case status == bt.Failure || c.state == resumed:
		c.leave()
		return bt.SuccessIf(status != bt.Failure)
	case c.state == pausing:
		c.state = paused
	case c.state == resuming:
		c.state = resumed
	}
	n.ResetChildren()
	return bt.Running
}

// Halt keeps an operator's pause through a pause of the whole run.
func (c *pauseResumeController) Halt(n *bt.Node) {
	if !n.Tree().Suspended() {
		c.leave()
	}
}

func (c *pauseResumeController) leave() {
	c.state, c.requested = resumed, resumed
	c.robot.pausable = slices.DeleteFunc(c.robot.pausable, func(other *pauseResumeController) bool { return other == c })
}

// called acts on a call of a service, and reports whether that was one of its own and is possible now.
func (c *pauseResumeController) called(service string) bool {
	isPaused := c.state == paused && c.requested == resumed
	switch {
	case service == c.resumeName && isPaused:
		c.requested = resuming
	case service != c.pauseName || isPaused:
		return false
	case c.state != pausing:
		c.requested = pausing
	}
	c.Runtime().InputsChanged() // so that no goal leaves before a tick has seen it
	return true
}

type triggerResponse struct {
	Success bool
	Message string
}

// offerPauseService offers a service once for all the trees that name it.
func (r *robot) offerPauseService(name string) error {
	if !r.live() || slices.Contains(r.pauseServices, name) {
		return nil
	}
	_, err := ros.Serve(r.node, name, "std_srvs/srv/Trigger", func(struct{}) triggerResponse {
		response := triggerResponse{Message: "no PauseResumeController is running in a state to do that"}
		for _, c := range r.pausable {
			if c.called(name) {
				response = triggerResponse{Success: true}
			}
		}
		return response
	})
	if err == nil {
		r.pauseServices = append(r.pauseServices, name)
	}
	return err
}
