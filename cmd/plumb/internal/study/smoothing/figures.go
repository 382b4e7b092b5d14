package smoothing

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
)

const bucketCount = 5

// chart draws a line for each column through the value that it has in each category.
func (s *study) chart(title, xLabel, yLabel string, categories []string,
	value func(c column, category int) float64,
) report.Chart {
	chart := report.Chart{Title: title, XLabel: xLabel, YLabel: yLabel, Categories: categories}
	for _, c := range s.columns() {
		series := report.Series{Name: c.name, Baseline: c.system != s.systems[0]}
		for i := range categories {
			series.Y = append(series.Y, value(c, i))
		}
		chart.Series = append(chart.Series, series)
	}
	return chart
}

func (s *study) figure1() report.Chart {
	var widths []string
	for _, width := range s.Widths {
		widths = append(widths, strconv.Itoa(width))
	}
	return s.chart("BLEU by beam width", "width", "BLEU", widths, func(c column, i int) float64 {
		return s.score(s.test, s.plain(c.system, s.Widths[i], c.delta)).BLEU
	})
}

// byLength returns Figures 2 and 3.
func (s *study) byLength() (quality, length report.Chart) {
	names, buckets := splitByLength(s.test, func(x sentence) int { return len(s.Model.Encode(x.Source)) })
	chart := func(figure string, of func(bleu.Score) float64,
	) report.Chart {
		title := fmt.Sprintf("%s by source length, width %d", figure, s.widest())
		return s.chart(title, "source tokens", figure, names, func(c column, i int) float64 {
			return of(s.score(buckets[i], s.plain(c.system, s.widest(), c.delta)))
		})
	}
	return chart("BLEU", func(score bleu.Score) float64 { return score.BLEU }),
		chart("Length ratio", func(score bleu.Score) float64 { return score.LengthRatio })
}

// splitByLength splits sentences as evenly as it can while those of one length stay together.
func splitByLength(sentences []sentence, length func(sentence) int) (names []string, buckets [][]sentence) {
	lengths := make([]int, len(sentences))
	for i, s := range sentences {
		lengths[i] = length(s)
	}
	sorted := slices.Sorted(slices.Values(lengths))
	var ends []int // the longest of each bucket
	for i := range bucketCount {
		ends = append(ends, sorted[((i+1)*len(sorted)-1)/bucketCount])
	}
	ends = slices.Compact(ends)
	buckets = make([][]sentence, len(ends))
	for i, s := range sentences {
		bucket, _ := slices.BinarySearch(ends, lengths[i])
		buckets[bucket] = append(buckets[bucket], s)
	}
	start := sorted[0]
	for _, end := range ends {
		names, start = append(names, fmt.Sprintf("%d–%d", start, end)), end+1
	}
	return names, buckets
}

// chartTable gives the numbers that a chart draws.
func chartTable(figure string, chart report.Chart, format func(float64) string) report.Table {
	t := report.Table{Title: figure + ": " + chart.Title, Header: []string{chart.XLabel}}
	for _, series := range chart.Series {
		t.Header = append(t.Header, series.Name)
	}
	for i, category := range chart.Categories {
		row := []string{category}
		for _, series := range chart.Series {
			row = append(row, format(series.Y[i]))
		}
		t.Add(row...)
	}
	return t
}
