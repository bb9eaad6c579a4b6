package bt

// ReactiveFallback ticks its children in order while they fail, from the first on every tick.
// It is the mirror image of ReactiveSequence, and shares its code.
func ReactiveFallback(children ...*Spec) *Spec { return reactiveFallbackType.New(children...) }

var reactiveFallbackType = builtin(reactiveManifest("ReactiveFallback", Failure,
	"Ticks its children from the first on every tick, until one succeeds or is running."))
