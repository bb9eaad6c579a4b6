package actionclient

import (
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
)

// OnGraph returns the sorted absolute names of the actions that have a server.
func OnGraph(node *ros.Node) []string {
	var names []string
	for _, topic := range node.Graph().Topics() {
		name, isStatus := strings.CutSuffix(topic.Name, roswire.StatusSuffix)
		if isStatus && topic.Publishers > 0 && topic.Type == roswire.StatusType {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
