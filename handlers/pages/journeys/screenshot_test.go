//go:build browser

package journeys_test

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"slices"

	"github.com/chromedp/chromedp"
)

// smallScreenshot returns a PNG of a screen of that height, scrolled to the card with the heading, or else to the top.
func (b *browser) smallScreenshot(heading string, height int64) []byte {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(desktopWidth, height))
	defer b.do(chromedp.EmulateViewport(desktopWidth, screenHeight))
	await[bool](b, "the place of the picture", `
		document.activeElement.blur();
		scrollTo(0, args[0] ? named("h2", args[0]).closest(".card").getBoundingClientRect().top + scrollY - 12 : 0);
		return true`, heading)
	shot, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	b.must(err)
	full, err := png.Decode(bytes.NewReader(shot))
	b.must(err)

	small := image.NewPaletted(full.Bounds(), paletteOf(full))
	draw.Draw(small, small.Bounds(), full, image.Point{}, draw.Src)
	var file bytes.Buffer
	b.must(png.Encode(&file, small))
	return file.Bytes()
}

// paletteOf takes the commonest colours first, and passes over rare ones that look like one already taken.
func paletteOf(picture image.Image) (palette color.Palette) {
	const size, step, common = 256, 8, 1500
	counts := map[color.RGBA]int{}
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			r, g, b, _ := picture.At(x, y).RGBA()
			counts[color.RGBA{R: uint8(r >> 8), G: uint8(g >> 8), B: uint8(b >> 8), A: 255}]++
		}
	}
	taken := map[[3]uint8]bool{}
	for _, c := range slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int { return cmp.Compare(counts[b], counts[a]) }) {
		look := [3]uint8{c.R / step, c.G / step, c.B / step}
		if (!taken[look] || counts[c] > common) && len(palette) < size {
			taken[look] = true
			palette = append(palette, c)
		}
	}
	return palette
}
