package report

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Chart is lines or bars on one pair of axes.
type Chart struct {
	Title, XLabel, YLabel string
	// Categories, if set, label the places 0, 1, 2... of the x axis.
	Categories []string
	// Bars draws the series as bars from 0, side by side at each place. It suits
	// categories that have no order, which a line should not join.
	Bars   bool
	Series []Series
}

// A Series is one line, or one bar at each place. All its values must be finite.
type Series struct {
	Name      string    // for the legend
	X, Y      []float64 // nil X means 0, 1, 2...
	Low, High []float64 // if set, the ends of each Y's interval, drawn as whiskers
	Baseline  bool      // drawn grey; as a line, dashed and without markers
}

var (
	typeface = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	// palette is Okabe and Ito's, which colour-blind readers can tell apart.
	palette = []color.RGBA{
		{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
		{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
	}
)

// A legend lists each name of a figure once, and gives it its colour.
type legend struct {
	plot.Legend
	listed, coloured []string
}

func newLegend() *legend {
	l := &legend{Legend: plot.NewLegend()}
	l.Top = true
	l.Left = true
	l.Padding = 2
	l.TextStyle.Font = typeface
	return l
}

func (l *legend) list(name string, thumbnails ...plot.Thumbnailer) {
	if !slices.Contains(l.listed, name) {
		l.listed = append(l.listed, name)
		l.Add(name, thumbnails...)
	}
}

func (l *legend) styleOf(name string) (color.Color, draw.GlyphDrawer) {
	i := slices.Index(l.coloured, name)
	if i < 0 {
		i, l.coloured = len(l.coloured), append(l.coloured, name)
	}
	return palette[i%len(palette)], plotutil.Shape(i)
}

func (c Chart) plot(l *legend) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text = c.Title
	p.X.Label.Text = c.XLabel
	p.Y.Label.Text = c.YLabel
	for _, style := range []*draw.TextStyle{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle,
		&p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Font = typeface
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 225}
	p.Add(grid)

	for i, s := range c.Series {
		points, err := s.points()
		switch {
		case err != nil:
		case c.Bars:
			err = s.addBars(p, l, points, i, len(c.Series))
		default:
			err = s.addLine(p, l, points)
		}
		if err != nil {
			return nil, fmt.Errorf("series %q: %w", s.Name, err)
		}
	}

	p.Y.Min, p.Y.Max, p.Y.Tick.Marker = roundAxis(p.Y.Min, p.Y.Max)
	if len(c.Categories) == 0 {
		p.X.Min, p.X.Max, p.X.Tick.Marker = roundAxis(p.X.Min, p.X.Max)
		return p, nil
	}
	p.NominalX(c.Categories...)
	if c.Bars {
		p.X.Min = -0.5
		p.X.Max = float64(len(c.Categories)) - 0.5
		p.Y.Padding = 0
	}
	return p, nil
}

func (s Series) points() (plotter.XYs, error) {
	if len(s.Y) == 0 || s.X != nil && len(s.X) != len(s.Y) {
		return nil, fmt.Errorf("it has %d x values and %d y values", len(s.X), len(s.Y))
	}
	if len(s.Low) != len(s.High) || s.Low != nil && len(s.Low) != len(s.Y) {
		return nil, fmt.Errorf("it has %d y values, %d low ends and %d high ends", len(s.Y), len(s.Low), len(s.High))
	}
	points := make(plotter.XYs, len(s.Y))
	for i, y := range s.Y {
		points[i] = plotter.XY{X: float64(i), Y: y}
		if s.X != nil {
			points[i].X = s.X[i]
		}
	}
	return points, nil
}

func (s Series) addLine(p *plot.Plot, l *legend, points plotter.XYs) error {
	line, markers, err := plotter.NewLinePoints(points)
	if err != nil {
		return err
	}
	if s.Baseline {
		line.Color, line.Dashes = color.Gray{Y: 110}, []vg.Length{4, 3}
		p.Add(line)
		l.list(s.Name, line)
	} else {
		markers.Color, markers.Shape = l.styleOf(s.Name)
		line.Color, line.Width = markers.Color, 1.5
		p.Add(line, markers)
		l.list(s.Name, line, markers)
	}
	return s.addWhiskers(p, points, line.Color)
}

// addBars draws s as the nth of so many bars at each place.
func (s Series) addBars(p *plot.Plot, l *legend, points plotter.XYs, nth, of int) error {
	const group = 0.72 // of the distance between places
	width := group / float64(of)
	var fill color.Color = color.Gray{Y: 175}
	if !s.Baseline {
		fill, _ = l.styleOf(s.Name)
	}
	for i, point := range points {
		left := point.X - group/2 + float64(nth)*width
		bar, err := plotter.NewPolygon(plotter.XYs{
			{X: left},
			{X: left, Y: point.Y},
			{X: left + width, Y: point.Y},
			{X: left + width},
		})
		if err != nil {
			return err
		}
		bar.Color = fill
		bar.LineStyle.Color = fill
		bar.Width = 0.5 // the outline shows a bar of no height
		p.Add(bar)
		l.list(s.Name, bar)
		points[i].X = left + width/2
	}
	return s.addWhiskers(p, points, color.Black)
}

func (s Series) addWhiskers(p *plot.Plot, points plotter.XYs, ink color.Color) error {
	if s.Low == nil {
		return nil
	}
	spans := plotutil.ErrorPoints{XYs: points, YErrors: make(plotter.YErrors, len(points))}
	for i, y := range s.Y {
		// A percentile interval need not hold its estimate, and a whisker must start at it.
		spans.YErrors[i].Low, spans.YErrors[i].High = max(0, y-s.Low[i]), max(0, s.High[i]-y)
	}
	whiskers, err := plotter.NewYErrorBars(spans)
	if err != nil {
		return err
	}
	whiskers.Color = ink
	whiskers.Width = 0.75
	whiskers.CapWidth = 4
	p.Add(whiskers)
	return nil
}
