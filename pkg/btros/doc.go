// Package btros makes leaves in Go that use ROS, with Go structs as messages. They run on the same
// runtime as declared leaves, so the promises hold for them: a halt cancels the goal, a silent topic
// is unknown, and nothing leaves before the tree has seen the newest inputs.
//
// Each type here is used in a bt.Manifest's Build function:
//
//	Action      sends a goal and follows it
//	Service     calls a service
//	Task        runs blocking work on a goroutine, whose context a halt cancels
//	Condition   answers from a topic
//	Topic       gives a node of your own a topic's newest message, and wakes the tick for each
//	Publisher   lets it publish
//	Failer      lets it say why it failed
//
// A message is a struct with the fields that you need. They match by name, ignoring case and
// underscores: FrameID is frame_id. One that the ROS type lacks is an error when the tree is
// loaded, unless it has the tag `ros:"optional"`. A script.Value stands for any message or field.
//
// Every function that you give runs on the tree's goroutine and must not block, except a Task's work.
package btros
