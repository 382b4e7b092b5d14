package beam

import "math"

// Where nothing rewards length a Score only falls, so a hypothesis below the final
// NBest is of no use. A wide beam scores thousands of those before an output has ended
// to show it. So a narrow search, the probe, goes ahead. The wide one nearly always
// does at least as well, and takes the probe's Score as a floor.
//
// Above the floor the beam is exactly that of a plain search. So if NBest outputs end
// there, they are the plain search's. If not, the wide search runs again with no floor.
//
// Scoring best first (Meister et al. 2020) would save about a fifth of the rows
// that are left. But it goes back to old prefixes in every call,
// which a model with one state for each hypothesis has to read again from the start.

const (
	// A probe doubles the calls of the Scorer. Below this Width the rows saved do not repay that.
	leastProbedWidth = 64
	// A beam is at least this many times as wide as its probe.
	leastProbeRatio = 16
	// probeSlack lowers the floor, since a model may round a row differently in another call.
	probeSlack = 1e-3
)

// probeWidth returns the width of the probe: 2 for a beam of 64, and 4 for one of 200.
func (t *task) probeWidth() int {
	return max(2*t.NBest, int(math.Sqrt(float64(t.Width))/3))
}

// gainsFromProbe reports whether a probe would save rows and change no result. A stream
// cannot take back what a failed search has sent, and MaxCalls would be spent on the probe.
func (t *task) gainsFromProbe() bool {
	return t.Width >= max(leastProbedWidth, leastProbeRatio*t.probeWidth()) &&
		t.Stop == StopSafe && !t.rewardsLength() && t.canEnd() &&
		t.Stream == nil && t.MaxCalls == 0
}

// canEnd reports whether an output can end before MaxLen. If none can, a floor saves rows only in the last steps.
func (t *task) canEnd() bool { return t.Done != nil || len(t.EOS) > 0 && t.MinLen < t.MaxLen }

// A probedBeam starts as a plain beam. Once that has grown wide, its best few hypotheses
// go on as the probe, and it then starts again from the prompt with a floor. So a beam
// that the model or the constraints keep narrow pays for no probe.
type probedBeam struct {
	plainBeam
	probed bool
	found  []entry // by the probe
}

func (p *probedBeam) choose(t *task) Reason {
	reason := p.plainBeam.choose(t)
	switch {
	case reason == 0: // the search goes on
		// Narrow the beam to the probe. The rows so far will be scored again, so they have to be few.
		if !p.probed && len(t.next) >= leastProbedWidth/2 && t.result.Rows <= t.Width {
			p.probed = true
			p.width = t.probeWidth()
			t.next = t.next[:min(p.width, len(t.next))]
		}
		return 0
	case p.width < t.Width: // the probe has ended, and gives the wide search its floor
		p.found = t.pool.entries
		p.plainBeam = plainBeam{width: t.Width, floor: t.pool.bar() - probeSlack}
	case t.pool.bar() < p.floor: // the wide search found too few outputs above the floor
		p.floor = noFloor
	case reason == Exhausted && p.floor != noFloor: // what could go on was below the floor
		return Settled
	default:
		return reason
	}
	t.restart()
	return 0
}

// restart forgets what a search has found and noted, and has it score the prompt next.
func (t *task) restart() {
	t.pool = pool{size: t.pool.size}
	t.nodes[root].bound = 0
	t.result.Unrectified, t.result.Unscored = 0, 0
	t.next = append(t.next[:0], successor{root, -1})
}

// salvage offers what a search that is cut short has: the probe's outputs, and the live hypotheses.
func (p *probedBeam) salvage(t *task) {
	for _, e := range p.found {
		t.offerNew(&t.pool, e.node)
	}
	t.offerLive()
}
