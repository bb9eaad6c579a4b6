package bt

var (
	_ = builtin(alwaysManifest("AlwaysSuccess", "Succeeds.", Success))
	_ = builtin(alwaysManifest("AlwaysFailure", "Fails.", Failure))
)

func alwaysManifest(tag, description string, status Status) Manifest {
	return Manifest{
		Tag: tag, Kind: KindAction, Description: description, Traits: Traits{Instant: true},
		Build: Shared(&always{status}),
	}
}

type always struct{ status Status }

func (a *always) Tick(*Node) Status { return a.status }
