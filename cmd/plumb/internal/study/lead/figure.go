package lead

import "github.com/plumb/plumb/cmd/plumb/internal/study/report"

// charts returns Figure 1, and the lead overlap beside it. A curve is the mean
// over seeds. A pretrained run appears from when its documents are in order.
func (r *results) charts(epochSize, pretrainingSteps int) []report.Chart {
	reward := report.Chart{Title: "Mean ROUGE on validation", XLabel: "epochs"}
	overlap := report.Chart{Title: "Lead overlap, %", XLabel: "epochs"}
	curve := r.bySystem[plain][0].Curve
	last := curve[len(curve)-1]
	epochs := last.Step / epochSize

	for _, s := range []*system{plain, withKL, withEntropy, withPretrain} {
		rewards, overlaps := report.Series{Name: s.name}, report.Series{Name: s.name}
		runs := r.bySystem[s]
		for i, point := range runs[0].Curve {
			if s.pretrain && point.Step <= pretrainingSteps {
				continue
			}
			var sumReward, sumOverlap float64
			for _, m := range runs {
				sumReward += m.Curve[i].Reward
				sumOverlap += m.Curve[i].LeadOverlap
			}
			rewards.X = append(rewards.X, float64(point.Step)/float64(epochSize))
			rewards.Y = append(rewards.Y, 100*sumReward/float64(len(runs)))
			overlaps.Y = append(overlaps.Y, 100*sumOverlap/float64(len(runs)))
		}
		overlaps.X = rewards.X
		reward.Series, overlap.Series = append(reward.Series, rewards), append(overlap.Series, overlaps)
	}

	lead := func(level float64) report.Series {
		return report.Series{
			Name:     "Lead-3",
			X:        []float64{0, float64(epochs)},
			Y:        []float64{level, level},
			Baseline: true,
		}
	}
	reward.Series, overlap.Series = append(reward.Series, lead(100*last.LeadReward)), append(overlap.Series, lead(100))
	return []report.Chart{reward, overlap}
}
