package bt

var (
	_ = builtin(Manifest{Tag: "AlwaysSuccess", Kind: KindAction, Description: "Succeeds.", Build: Shared(&always{Success})})
	_ = builtin(Manifest{Tag: "AlwaysFailure", Kind: KindAction, Description: "Fails.", Build: Shared(&always{Failure})})
)

type always struct{ status Status }

func (a *always) Tick(*Node) Status { return a.status }
