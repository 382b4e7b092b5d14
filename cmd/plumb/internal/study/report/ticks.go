package report

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// roundAxis widens a range to whole steps of 1, 2 or 5 times a power of ten, and puts a tick at each.
func roundAxis(low, high float64) (from, to float64, ticks plot.ConstantTicks) {
	const (
		mostSteps = 8
		slack     = 1e-9 // of a step, so that rounding error adds none
	)
	switch {
	case low > high: // there are no values
		low, high = 0, 1
	case low == 0 && high == 0:
		high = 1
	case high-low <= slack*math.Abs(high):
		low, high = low-math.Abs(low)/10, high+math.Abs(high)/10
	}
	for power := math.Floor(math.Log10((high - low) / mostSteps)); ; power++ {
		for _, multiple := range []float64{1, 2, 5} {
			step := multiple * math.Pow(10, power)
			first, last := math.Floor(low/step+slack), math.Ceil(high/step-slack)
			if last-first > mostSteps {
				continue
			}
			for k := range int(last-first) + 1 {
				value := (first + float64(k)) * step
				ticks = append(ticks,
					plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', max(0, -int(power)), 64)})
			}
			return min(low, first*step), max(high, last*step), ticks
		}
	}
}
