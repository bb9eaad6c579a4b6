//go:build !race

package faults

const defaultSeeds = 10_000
