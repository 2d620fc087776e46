package main

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// figure is one row of the output.
type figure struct {
	what       string
	unit       string
	ours, base float64
	against    string // what base was measured on; empty if there is no base

	// The targets, where there are any, for ours/base, or for ours if there is
	// no base.
	atMost, atLeast float64
}

const rowFormat = "%-52s %14s %14s  %-14s %6s  %s\n"

func printHeading() {
	fmt.Printf(rowFormat, "", "pullcept", "baseline", "", "ratio", "target")
}

// report prints f and counts it if it misses its target.
func (l *lab) report(f figure) {
	value, unit, base, ratio := f.ours, " "+f.unit, "", ""
	if f.against != "" {
		value, unit, base, ratio = f.ours/f.base, "×", number(f.base)+" "+f.unit, "-"
		if f.base != 0 {
			ratio = fmt.Sprintf("%.2f", value)
		}
	}
	target := ""
	switch {
	case f.atMost != 0:
		target = fmt.Sprint("≤ ", f.atMost, unit)
	case f.atLeast != 0:
		target = fmt.Sprint("≥ ", f.atLeast, unit)
	}
	if f.atMost != 0 && value > f.atMost || value < f.atLeast {
		target += "  MISSED"
		l.misses++
	}
	fmt.Printf(rowFormat, f.what, number(f.ours)+" "+f.unit, base, f.against, ratio, target)
}

// number shows about three digits, and never an exponent.
func number(x float64) string {
	decimals := 0
	for limit := 100.0; x < limit && x != 0 && decimals < 3; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// timings are samples of how long something took.
type timings []time.Duration

// percentile returns the time within which p percent finished, in milliseconds.
func (t timings) percentile(p int) float64 {
	return slices.Sorted(slices.Values(t))[(len(t)*p+99)/100-1].Seconds() * 1000
}

// reportLatency prints the median and the 99th percentile.
func (l *lab) reportLatency(what string, ours, base timings, against string, atMost float64) {
	l.report(figure{what + ", median", "ms", ours.percentile(50), base.percentile(50), against, atMost, 0})
	l.report(figure{what + ", p99", "ms", ours.percentile(99), base.percentile(99), against, atMost, 0})
}
