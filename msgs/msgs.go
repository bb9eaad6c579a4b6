// Package msgs embeds the interface definitions that btexec knows without a ROS installation.
//
// PACKAGE/msg, PACKAGE/srv and PACKAGE/action hold Humble's layouts, and btexec/ the node's own
// interfaces. jazzy/, kilted/ and lyrical/ hold, in the same form, those that each release changed.
package msgs

import "embed"

// Files is the definitions, laid out as in an installation's share directory.
//
//go:embed */msg */srv */action jazzy kilted lyrical
var Files embed.FS
