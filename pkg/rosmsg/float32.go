package rosmsg

import (
	"math"
	"strconv"
)

// decimalScales holds, for each exponent of a float32, the largest power of ten whose reciprocal is
// more than the gap between neighbouring float32s. It is 0 where widen cannot compute exactly.
var decimalScales = func() (scales [256]float64) {
	for exponent := range scales {
		gap := math.Ldexp(1, exponent-150)
		if digits := int(math.Floor(-math.Log10(gap))); gap < 1 && digits < 22 {
			scales[exponent] = math.Pow10(digits)
		}
	}
	return scales
}()

// widen returns the shortest decimal that rounds to a float32, which is the number that its sender
// wrote: 0.9, where a plain conversion gives 0.89999997. It converts back to the same float32.
//
// A grid of decimals that is coarser than the float32s has at most one such point, and the next
// finer grid has at least one. Trying both is some twenty times faster than formatting the number.
func widen(bits uint32) float64 {
	narrow := math.Float32frombits(bits)
	x := float64(narrow)
	if scale := decimalScales[uint8(bits>>23)]; scale != 0 {
		coarse := math.RoundToEven(x*scale) / scale
		fine := math.RoundToEven(x*(scale*10)) / (scale * 10)
		// Choosing between integers compiles to no branch, which noisy ranges would mispredict.
		chosen, shorter := math.Float64bits(fine), math.Float64bits(coarse)
		if math.Float32bits(float32(coarse)) == bits {
			chosen = shorter
		}
		if decimal := math.Float64frombits(chosen); float32(decimal) == narrow {
			return decimal
		}
	}
	if x == 0 || math.IsNaN(x) || math.IsInf(x, 0) {
		return x
	}
	var room [24]byte
	decimal, _ := strconv.ParseFloat(string(strconv.AppendFloat(room[:0], x, 'e', -1, 32)), 64) // it was just formatted
	if float32(decimal) != narrow {
		return x // rounding twice has led to the neighbour
	}
	return decimal
}
