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
	for _, topic := range node.Graph().Published(roswire.StatusType) {
		if name, isStatus := strings.CutSuffix(topic, roswire.StatusSuffix); isStatus {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
