package report

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/plumb/plumb/internal/file/atomicfile"
)

// A Chart is lines on one pair of axes.
type Chart struct {
	Title, XLabel, YLabel string
	// Categories, if set, label the places 0, 1, 2... of the x axis.
	Categories []string
	Series     []Series
}

// A Series is one line. All its values must be finite.
type Series struct {
	Name     string    // for the legend
	X, Y     []float64 // nil X means 0, 1, 2...
	Baseline bool      // drawn grey, dashed and without markers
}

const (
	chartWidth  = 12 * vg.Centimeter
	chartHeight = 9 * vg.Centimeter
	margin      = 3 * vg.Millimeter
)

// palette is Okabe and Ito's, which colour-blind readers can tell apart.
var palette = []color.RGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
}

// SaveFigure draws the charts side by side, with the first one's legend to their
// right, and writes them to path atomically. Its extension, .svg or .png, gives
// the format.
func SaveFigure(path string, charts ...Chart) error {
	if err := saveFigure(path, charts); err != nil {
		return fmt.Errorf("figure %s: %w", path, err)
	}
	return nil
}

func saveFigure(path string, charts []Chart) error {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if format != "svg" && format != "png" {
		return errors.New("the name must end in .svg or .png")
	}
	if len(charts) == 0 {
		return errors.New("nothing to draw")
	}
	plots := make([]*plot.Plot, len(charts))
	var legend plot.Legend
	for i, chart := range charts {
		var err error
		if plots[i], err = chart.plot(); err != nil {
			return err
		}
		if i == 0 {
			legend = plots[i].Legend
		}
		plots[i].Legend = plot.NewLegend()
	}

	legendWidth := legend.Rectangle(draw.Canvas{}).Size().X + 2*margin
	canvas, err := draw.NewFormattedCanvas(vg.Length(len(charts))*chartWidth+legendWidth, chartHeight, format)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	tiles := draw.Tiles{Rows: 1, Cols: len(plots), PadX: 2 * margin, PadTop: margin, PadBottom: margin, PadLeft: margin}
	for i, tile := range plot.Align([][]*plot.Plot{plots}, tiles, draw.Crop(page, 0, -legendWidth, 0, 0))[0] {
		plots[i].Draw(tile)
	}
	legend.Draw(draw.Crop(page, page.Size().X-legendWidth+margin, 0, 0, -3*margin))
	var image strings.Builder
	if _, err := canvas.WriteTo(&image); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := fallbackFonts.WriteString(w, image.String())
		return err
	})
}

// fallbackFonts adds, in an SVG, fonts of the same widths for readers who lack the plot's own.
var fallbackFonts = strings.NewReplacer("font-family:Liberation Sans;", "font-family:Liberation Sans,Arial,sans-serif;")

func (c Chart) plot() (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.Title, c.XLabel, c.YLabel
	p.Legend.Top, p.Legend.Left, p.Legend.Padding = true, true, 2
	for _, style := range []*draw.TextStyle{
		&p.Title.TextStyle, &p.Legend.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label,
	} {
		style.Font = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 225}
	p.Add(grid)
	if len(c.Categories) > 0 {
		p.NominalX(c.Categories...)
	}

	coloured := 0
	for _, s := range c.Series {
		line, markers, err := s.plotters()
		if err != nil {
			return nil, fmt.Errorf("series %q: %w", s.Name, err)
		}
		if s.Baseline {
			line.Color, line.Dashes = color.Gray{Y: 110}, []vg.Length{4, 3}
			p.Add(line)
			p.Legend.Add(s.Name, line)
			continue
		}
		line.Color, line.Width = palette[coloured%len(palette)], 1.5
		markers.Color, markers.Shape = line.Color, plotutil.Shape(coloured)
		coloured++
		p.Add(line, markers)
		p.Legend.Add(s.Name, line, markers)
	}
	return p, nil
}

func (s Series) plotters() (*plotter.Line, *plotter.Scatter, error) {
	if len(s.Y) == 0 || s.X != nil && len(s.X) != len(s.Y) {
		return nil, nil, fmt.Errorf("it has %d x values and %d y values", len(s.X), len(s.Y))
	}
	points := make(plotter.XYs, len(s.Y))
	for i, y := range s.Y {
		points[i] = plotter.XY{X: float64(i), Y: y}
		if s.X != nil {
			points[i].X = s.X[i]
		}
	}
	return plotter.NewLinePoints(points)
}
