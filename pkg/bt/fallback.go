package bt

// FallbackWithMemory ticks its children in order while they fail, and resumes at the one that is
// running. It is the mirror image of SequenceWithMemory, and shares its code.
func FallbackWithMemory(children ...*Spec) *Spec { return fallbackWithMemoryType.New(children...) }

var (
	fallbackWithMemoryType = builtin(chain{advanceOn: Failure}.manifest("FallbackWithMemory",
		"The same as Fallback."))
	_ = builtin(chain{advanceOn: Failure}.manifest("Fallback",
		"Ticks its children in order until one succeeds, resuming at the one that is running."))
	_ = builtin(chain{advanceOn: Failure, yields: true}.manifest("AsyncFallback",
		"A Fallback that ends the tick after each child that fails at once."))
)
