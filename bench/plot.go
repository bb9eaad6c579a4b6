package main

import (
	"bytes"
	"fmt"
	"math"
)

// plot draws the series as SVG, with both axes logarithmic.
func plot(all []series) []byte {
	const left, right, top, bottom, decades = 70.0, 470.0, 20.0, 335.0, 7
	x := func(k int) float64 {
		return left + (right-left)*math.Log10(float64(k))/math.Log10(float64(places[len(places)-1]))
	}
	y := func(ns float64) float64 { return bottom - (bottom-top)*math.Log10(ns)/decades }

	var svg bytes.Buffer
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="740" height="385" font-family="sans-serif" font-size="13">`)
	add(`<title>Time per tick of a memory node and a reactive node</title>`)
	add(`<rect width="740" height="385" fill="white"/>`)
	for decade := range decades + 1 {
		ns := math.Pow10(decade)
		add(`<path d="M%.0f %.0fH%.0f" stroke="#ddd"/>`, left, y(ns), right)
		add(`<text x="%.0f" y="%.0f" text-anchor="end">%s</text>`, left-10, y(ns)+4, duration(ns))
	}
	for _, k := range places {
		add(`<text x="%.0f" y="%.0f" text-anchor="middle">%d</text>`, x(k), bottom+20, k)
	}
	add(`<text x="%.0f" y="%.0f" text-anchor="middle">index k of the running child</text>`, (left+right)/2, bottom+40)
	for _, line := range all {
		colour, dashes, points := "#0b62a4", "none", ""
		if line.reactive {
			colour = "#c2410c"
		}
		if line.peer {
			dashes = "5 4"
		}
		for i, ns := range line.times {
			points += fmt.Sprintf("%.0f,%.0f ", x(places[i]), y(ns))
		}
		add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s"/>`, points, colour, dashes)
		add(`<text x="%.0f" y="%.0f" fill="%s">%s</text>`, right+8, y(line.times[len(places)-1])+4, colour, line.name)
	}
	add(`</svg>`)
	return svg.Bytes()
}
