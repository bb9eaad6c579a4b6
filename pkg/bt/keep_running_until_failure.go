package bt

var _ = builtin(relabel{onSuccess: Running, onFailure: Failure, onSkipped: Running}.manifest("KeepRunningUntilFailure",
	"Runs its child again on the next tick, until it fails."))
