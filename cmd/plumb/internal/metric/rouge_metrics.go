package metric

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/rouge"
)

// A rougeMetric is an item of -metrics.
type rougeMetric struct {
	name   string
	metric rouge.Metric
}

const rougeMetricForms = "rouge1, rouge2 and so on, rougeL, rougeLsum, rougeW, " +
	"and rougeS4 and rougeSU4 with any gap or *"

var (
	plainRougeMetrics = []rougeMetric{
		{"rouge1", rouge.Rouge1}, {"rouge2", rouge.Rouge2}, {"rouge3", rouge.Rouge3}, {"rouge4", rouge.Rouge4},
		{"rougeL", rouge.RougeL}, {"rougeLsum", rouge.RougeLsum}, {"rougeW", rouge.RougeW},
	}
	numberedRougeMetric = regexp.MustCompile(`^ROUGE(?:([1-9]\d{0,5})|(SU?)([1-9]\d{0,5}|\*))$`)
)

// parseRougeMetrics returns the metrics that list names, and asks o for them.
func parseRougeMetrics(o *rouge.Options, list string) ([]rougeMetric, error) {
	var metrics []rougeMetric
	for name := range strings.SplitSeq(list, ",") {
		m, err := parseRougeMetric(o, strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if o.Metrics&m.metric == 0 {
			o.Metrics |= m.metric
			metrics = append(metrics, m)
		}
	}
	return metrics, nil
}

// parseRougeMetric also sets the order or the gap in o, if name has one.
func parseRougeMetric(o *rouge.Options, name string) (rougeMetric, error) {
	for _, m := range plainRougeMetrics {
		if strings.EqualFold(m.name, name) {
			return m, nil
		}
	}
	parts := numberedRougeMetric.FindStringSubmatch(strings.ToUpper(name))
	if parts == nil {
		return rougeMetric{}, cli.Usagef("-metrics: unknown metric %q; want %s", name, rougeMetricForms)
	}
	kind, digits := parts[2], parts[1]+parts[3]
	number, err := strconv.Atoi(digits)
	if err != nil {
		number = -1 // "*": any gap
	}
	m := rougeMetric{name: "rouge" + kind + digits}
	setting, what := &o.Skip, "gap"
	switch kind {
	case "S":
		m.metric = rouge.RougeS
	case "SU":
		m.metric = rouge.RougeSU
	default:
		m.metric = rouge.RougeN
		setting, what = &o.Order, "order above 4"
	}
	if *setting != 0 && *setting != number {
		return m, cli.Usagef("-metrics: %s needs a second %s; a run can have only one", name, what)
	}
	*setting = number
	return m, nil
}
