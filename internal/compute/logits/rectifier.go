package logits

import "context"

// What follows lets packages beam and debias cooperate without exporting
// anything for it. R is beam.Row, which a leaf cannot import.

// Delta is the threshold of a ReLU rectifier. A Scorer that is another one,
// rectified by it, says so with the method
//
//	Unwrap() (beam.Scorer, logits.Delta)
//
// and a search then calls the inner Scorer and rectifies the rows itself.
type Delta float64

type reportKey struct{}

// WithReport returns a context through which ReportUnrectified reaches report.
func WithReport[R any](ctx context.Context, report func(R)) context.Context {
	return context.WithValue(ctx, reportKey{}, report)
}

// ReportUnrectified tells the calling search, if any, that a row was left unrectified.
func ReportUnrectified[R any](ctx context.Context, row R) {
	if report, ok := ctx.Value(reportKey{}).(func(R)); ok {
		report(row)
	}
}
