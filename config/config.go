// Package config holds the shipped missions, and embeds the leaves that they use.
package config

import _ "embed" // for Leaves

// LeavesFile is the name that messages give to Leaves.
const LeavesFile = "config/leaves/robot.yaml"

// Leaves is the leaves file that is used when none is given.
//
//go:embed leaves/robot.yaml
var Leaves []byte
