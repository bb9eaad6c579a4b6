//go:build !race

package faults

const defaultSeeds = 5_000
