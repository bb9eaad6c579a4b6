package bt

var _ = builtin(repeatManifest("RetryUntilSuccessful", "num_attempts", Failure,
	"Runs its child until it succeeds, or has failed num_attempts times."),
	"RetryUntilSuccesful") // as version 3 first spelt it
