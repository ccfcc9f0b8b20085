package display

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// SVG returns the whole picture at its natural size.
func (p *Picture) SVG(dark bool) string {
	view := View{X: -viewMargin, Y: -viewMargin, Zoom: 1, Width: float64(p.Width) + 2*viewMargin, Height: float64(p.Height) + 2*viewMargin}
	var list List
	p.Draw(&list, view, Emphasis{})
	return list.SVG(view.Width, view.Height, dark)
}

// SVG paints the list as a canvas of the given size would. Text stays text.
func (l *List) SVG(width, height float64, dark bool) string {
	styles := Styles(dark)
	var svg, path strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f"`, width, height)
	fmt.Fprintf(&svg, ` viewBox="0 0 %.0f %.0f" stroke-linejoin="round">`+"\n", width, height)
	fmt.Fprintf(&svg, `<rect width="100%%" height="100%%" fill="%s"/>`+"\n<g>", styles[canvasStyle].Fill)
	for code, args := range l.Instructions() {
		switch code {
		case OpStyle:
			svg.WriteString("</g>\n<g" + styles[int(args[0])].attributes() + ">")
		case OpRect:
			x, y, w, h, radius := number(args[0]), number(args[1]), number(args[2]), number(args[3]), number(args[4])
			fmt.Fprintf(&svg, `<rect x="%s" y="%s" width="%s" height="%s" rx="%s"/>`+"\n", x, y, w, h, radius)
		case OpMove, OpLine, OpCurve:
			path.WriteByte("MLC"[code-OpMove])
			for _, arg := range args {
				path.WriteString(number(arg) + " ")
			}
		case OpPaint:
			if path.Len() > 0 {
				fmt.Fprintf(&svg, `<path d="%s"/>`, path.String())
				path.Reset()
			}
		case OpText:
			x, baseline, size := number(args[0]), number(args[1]+args[2]*0.34), number(args[2])
			text := escape(l.Strings[int(args[4])])
			fmt.Fprintf(&svg, `<text x="%s" y="%s" font-size="%s">%s</text>`+"\n", x, baseline, size, text)
		}
	}
	svg.WriteString("</g>\n</svg>\n")
	return svg.String()
}

func (s Style) attributes() string {
	text := ` fill="none"`
	if s.Fill != "" {
		text = paint("fill", s.Fill)
	}
	if s.Stroke != "" {
		text += paint("stroke", s.Stroke) + ` stroke-width="` + number(s.Width) + `"`
	}
	if len(s.Dash) > 0 {
		text += ` stroke-dasharray="` + number(s.Dash[0]) + " " + number(s.Dash[1]) + `"`
	}
	if s.Font != "" {
		text += fmt.Sprintf(` font-family="%s" font-weight="%d"`, escape(s.Font), s.Weight)
	}
	if s.Align == "center" {
		text += ` text-anchor="middle"`
	}
	return text
}

// paint writes the alpha of #rrggbbaa apart, as drawing programs need it.
func paint(property, color string) string {
	text := fmt.Sprintf(` %s="%s"`, property, color[:7])
	if alpha, err := strconv.ParseUint(color[7:], 16, 8); err == nil {
		text += fmt.Sprintf(` %s-opacity="%.2f"`, property, float64(alpha)/255)
	}
	return text
}

func number(x float32) string {
	return strings.TrimSuffix(strconv.FormatFloat(float64(x), 'f', 1, 32), ".0")
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

// escape also replaces the characters that XML cannot hold.
func escape(text string) string {
	return escaper.Replace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return unicode.ReplacementChar
		}
		return r
	}, text))
}
