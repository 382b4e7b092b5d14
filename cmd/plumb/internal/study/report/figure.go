package report

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/plumb/plumb/internal/file/atomicfile"
)

const (
	chartWidth  = 12 * vg.Centimeter
	chartHeight = 9 * vg.Centimeter
	margin      = 3 * vg.Millimeter
)

// SaveFigure draws the charts side by side, or four of them two by two, with one
// legend to their right, and writes them to path atomically. Its extension, .svg
// or .png, gives the format. Series of one name have one colour in all charts.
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
	legend := newLegend()
	plots := make([]*plot.Plot, len(charts))
	for i, chart := range charts {
		var err error
		plots[i], err = chart.plot(legend)
		if err != nil {
			return err
		}
	}
	rows := [][]*plot.Plot{plots}
	if len(plots) == 4 {
		rows = [][]*plot.Plot{plots[:2], plots[2:]}
	}

	legendWidth := legend.Rectangle(draw.Canvas{}).Size().X + 2*margin
	canvas, err := draw.NewFormattedCanvas(vg.Length(len(rows[0]))*chartWidth+legendWidth,
		vg.Length(len(rows))*chartHeight, format)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	tiles := draw.Tiles{
		Rows:      len(rows),
		Cols:      len(rows[0]),
		PadX:      2 * margin,
		PadY:      2 * margin,
		PadTop:    margin,
		PadBottom: margin,
		PadLeft:   margin,
	}
	for i, tile := range slices.Concat(plot.Align(rows, tiles, draw.Crop(page, 0, -legendWidth, 0, 0))...) {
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
