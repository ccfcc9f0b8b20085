// Package display holds a laid-out graph and draws the part of it that is in view. It does not import the IR.
//
// A [List] is a flat array of numbers: an opcode, then its arguments, and so on. Positions and sizes are CSS pixels
// from the top left of the canvas, so a painter scales only by devicePixelRatio. It clears the canvas to
// Styles(dark)[0].Fill, sets textBaseline to "middle" and lineJoin to "round", and replays:
//
//	0 OpStyle  index               use Styles(dark)[index]: fillStyle, strokeStyle, lineWidth, setLineDash, textAlign
//	1 OpRect   x y w h radius      roundRect
//	2 OpMove   x y                 moveTo
//	3 OpLine   x y                 lineTo
//	4 OpCurve  x1 y1 x2 y2 x y     bezierCurveTo
//	5 OpPaint                      fill() if the style has a Fill, stroke() if it has a Stroke, then beginPath()
//	6 OpText   x y size max index  font = `${Weight} ${size}px ${Font}`; fillText(Strings[index], x, y, max)
//	7 OpAlpha  alpha               globalAlpha; a list leaves it at 1
package display
