// Package navigator makes an executor take the place of Nav2's bt_navigator: `btexec navigator`.
//
//	navigator.go    the executor's options
//	params.go       bt_navigator's parameters, and what they mean for btexec's
//	actions.go      the serve.* parameters of the two actions, and their error codes
//	trees.go        finding and loading trees
//	goal_pose.go    goals from a topic
//	dead_server.go  ending a navigation whose server has died
//	log.go          behavior_tree_log
package navigator

import (
	"errors"
	"slices"

	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
)

type navigator struct {
	node   *ros.Node
	params *ros.Params
	trees  trees
}

// Adapt changes the options of an executor that has the TF, Nav2 and serving extensions.
func Adapt(options *executor.Options) {
	n := &navigator{}
	options.Name, options.Load = "bt_navigator", n.trees.load
	options.Args.SetDefault(ros.Setting{Name: "lifecycle", Value: true})
	// It comes first, since it gives the others their parameters.
	options.Extensions = slices.Insert(options.Extensions, 0, executor.Extension{Attach: n.attach, Register: n.register})
}

func (n *navigator) attach(e *executor.Executor) error {
	n.node, n.params = e.Node(), e.Node().Params()
	if err := n.declare(); err != nil {
		return err
	}
	n.findTrees()
	abortOnDeadServers(e)
	err := errors.Join(n.applyParams(), n.serveActions(), attachLog(e))
	if err == nil && n.serves(toPose) {
		err = listenToGoalPose(n.node)
	}
	return err
}

func (n *navigator) register(c *leaves.Catalog) error {
	c.Functions["navigator_tree"] = function(2, n.trees.choose)
	c.Functions["lowest_code"] = function(1, lowestCode)
	c.Functions["message_of_lowest_code"] = function(3, messageOfLowestCode)
	return nil
}
