package verify

// Hasty returns options that turn to a sketch and a sample at once, as they would for a large tree.
func (o Options) Hasty() Options {
	o.firstEffort = 1
	return o
}
