package display

import "slices"

// View is a camera: X and Y are the point of the picture at the top left of a canvas of Width by Height CSS pixels.
type View struct{ X, Y, Zoom, Width, Height float64 }

const (
	minZoom, maxZoom = 1e-5, 8
	readableZoom     = 0.5
	closeZoom        = 0.9
	viewMargin       = 24
)

// Pan returns the view after the picture was dragged by dx and dy pixels.
func (v View) Pan(dx, dy float64) View {
	v.X, v.Y = v.X-dx/v.Zoom, v.Y-dy/v.Zoom
	return v
}

// ZoomAt magnifies by factor, and holds the pixel at x and y still.
func (v View) ZoomAt(x, y, factor float64) View {
	v = v.Pan(-x, -y)
	v.Zoom = min(max(v.Zoom*factor, minZoom), maxZoom)
	return v.Pan(x, y)
}

// CenterOn puts a point of the picture in the middle of the canvas.
func (v View) CenterOn(p Point) View {
	v.X, v.Y = float64(p.X)-v.Width/2/v.Zoom, float64(p.Y)-v.Height/2/v.Zoom
	return v
}

// Fit shows all of r, at no more than its natural size.
func (v View) Fit(r Rect) View {
	across, down := (v.Width-2*viewMargin)/float64(r.W+1), (v.Height-2*viewMargin)/float64(r.H+1)
	v.Zoom = max(min(across, down, 1), minZoom)
	return v.CenterOn(r.Center())
}

// Reveal makes r readable and brings it into view, or its top left if it is too large. If it is so already, nothing moves.
func (v View) Reveal(r Rect) View {
	zoomed := v.Zoom < readableZoom
	if zoomed {
		v.Zoom = closeZoom
	}
	inner := v.visible().grown(float32(-viewMargin / v.Zoom))
	r.W, r.H = min(r.W, inner.W), min(r.H, inner.H)
	if !zoomed && inner.holds(r) {
		return v
	}
	return v.CenterOn(r.Center())
}

// Shows reports whether all of r is on the canvas.
func (v View) Shows(r Rect) bool { return v.visible().holds(r) }

// Toward returns the view at t, from 0 to 1, on the way to another.
func (v View) Toward(to View, t float64) View {
	to.X, to.Y, to.Zoom = v.X+(to.X-v.X)*t, v.Y+(to.Y-v.Y)*t, 1/(1/v.Zoom+(1/to.Zoom-1/v.Zoom)*t)
	return to
}

// ToScreen returns the pixels that r covers.
func (v View) ToScreen(r Rect) Rect {
	corner := v.pixel(Point{r.X, r.Y})
	return Rect{corner.X, corner.Y, r.W * float32(v.Zoom), r.H * float32(v.Zoom)}
}

// ToPicture returns the point that a pixel shows.
func (v View) ToPicture(x, y float64) Point {
	return Point{float32(v.X + x/v.Zoom), float32(v.Y + y/v.Zoom)}
}

func (v View) pixel(p Point) Point {
	return Point{float32((float64(p.X) - v.X) * v.Zoom), float32((float64(p.Y) - v.Y) * v.Zoom)}
}

func (v View) visible() Rect {
	return Rect{float32(v.X), float32(v.Y), float32(v.Width / v.Zoom), float32(v.Height / v.Zoom)}
}

// Fit returns the view of the whole picture.
func (p *Picture) Fit(width, height float64) View {
	return View{Width: width, Height: height}.Fit(p.Bounds())
}

// Opening returns the view to start with: the whole picture if that is readable, and otherwise the first ops of
// its main part.
func (p *Picture) Opening(width, height float64) View {
	v := p.Fit(width, height)
	if v.Zoom >= readableZoom || p.IsOverview && v.Zoom >= titleZoom {
		return v
	}
	v.Zoom = min(max((width-2*viewMargin)/float64(p.Width), 0.8), 1)
	v = v.CenterOn(p.Bounds().Center())
	v.Y = -viewMargin / v.Zoom
	part := p.mainPart()
	if float64(part.Y)*v.Zoom > height/2 {
		v.Y += float64(part.Y)
	}
	if float64(p.Width)*v.Zoom > width {
		v.X = float64(p.busiestColumn(v.visible(), part))
	}
	return v
}

// mainPart returns the function that has most of the ops, as beside a model's variables and wrappers, or else all.
func (p *Picture) mainPart() Rect {
	parts, counts, total := make([]int32, len(p.Boxes)), map[int32]int{}, 0
	for i, box := range p.Boxes {
		parts[i] = int32(i)
		if box.Parent >= 0 && p.Boxes[box.Parent].Parent >= 0 {
			parts[i] = parts[box.Parent]
		}
		if box.isOp() {
			counts[parts[i]]++
			total++
		}
	}
	for part, count := range counts {
		if 2*count > total {
			return p.Boxes[part].Rect
		}
	}
	return p.Bounds()
}

// busiestColumn returns the X at which a window shows the most ops of a part of the picture.
func (p *Picture) busiestColumn(window, part Rect) float32 {
	var middles []float32
	for i := range p.boxesIn(Rect{part.X, window.Y, part.W, window.H}) {
		if box := &p.Boxes[i]; box.isOp() && box.Variant != Constant && part.holds(box.Rect) {
			middles = append(middles, box.Center().X)
		}
	}
	slices.Sort(middles)
	best, most := window.X, 0
	for i, left := range middles {
		if end, _ := slices.BinarySearch(middles, left+window.W*0.8); end-i > most {
			best, most = (left+middles[end-1]-window.W)/2, end-i
		}
	}
	return best
}

// Follow returns the view of p in which an op stays where v showed it in before. If op is 0 or gone, the op nearest
// the middle of the canvas that both pictures have holds still.
func (p *Picture) Follow(before *Picture, v View, op uint32) View {
	was, is := before.Find(op), p.Find(op)
	if was < 0 || is < 0 {
		was = before.nearestToMiddle(v, func(box *Box) bool { return box.isOp() && p.Find(box.Op) >= 0 })
		if was >= 0 {
			is = p.Find(before.Boxes[was].Op)
		}
	}
	if was >= 0 {
		v.X, v.Y = v.X+float64(p.Boxes[is].X-before.Boxes[was].X), v.Y+float64(p.Boxes[is].Y-before.Boxes[was].Y)
	} else if !v.visible().meets(p.Bounds()) {
		return p.Opening(v.Width, v.Height)
	}
	return v
}

// nearestToMiddle returns the box on the canvas, of those that count, that is nearest to its middle, or -1.
func (p *Picture) nearestToMiddle(v View, counts func(*Box) bool) int {
	best, middle, nearest := -1, v.visible().Center(), float32(0)
	for i := range p.boxesIn(v.visible()) {
		box := &p.Boxes[i]
		if d := distance(box.Center(), middle); counts(box) && (best < 0 || d < nearest) {
			best, nearest = i, d
		}
	}
	return best
}

func distance(a, b Point) float32 { return abs(a.X-b.X) + abs(a.Y-b.Y) }

func abs(x float32) float32 { return max(x, -x) }
