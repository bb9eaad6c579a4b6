// Package msgs embeds the interface definitions that btexec knows without a ROS installation.
//
// PACKAGE/msg, PACKAGE/srv and PACKAGE/action hold Humble's layouts, and btexec/ the node's own
// interfaces. jazzy/ and lyrical/ hold, in the same form, those that these releases changed.
package msgs

import "embed"

// Files is the definitions, laid out as in an installation's share directory.
//
//go:embed */msg */srv */action jazzy lyrical
var Files embed.FS
