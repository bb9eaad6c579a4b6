// Package config holds the shipped missions, and embeds the leaves that they use.
package config

import "embed"

// LeavesFile is the name that messages give to Leaves.
const LeavesFile = "config/leaves/robot.yaml"

// Leaves is the leaves file that is used when none is given.
//
//go:embed leaves/robot.yaml
var Leaves []byte

// Nav2 has Nav2's leaves, and the parameter files of its two actions.
//
//go:embed leaves/nav2.yaml nav2/*.yaml
var Nav2 embed.FS
