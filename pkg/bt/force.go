package bt

var (
	_ = builtin(relabel{onSuccess: Success, onFailure: Success, onSkipped: Skipped}.manifest("ForceSuccess",
		"Succeeds when its child finishes."))
	_ = builtin(relabel{onSuccess: Failure, onFailure: Failure, onSkipped: Skipped}.manifest("ForceFailure",
		"Fails when its child finishes."))
)
