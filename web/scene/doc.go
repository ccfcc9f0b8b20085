// Package scene turns a snapshot of the IR into a picture of nested boxes and edges.
//
// It runs where the IR is, in the worker. The page imports only [display], which knows nothing of the IR:
//
//	// In the worker, with one Builder for as long as a program is open:
//	picture := builder.Build(step.After, scene.Change{Before: step.Before, Diff: step.Diff()}, options)
//	send(picture.Encode())
//
//	// In the page:
//	picture, err := display.Decode(received)
//	view := picture.Opening(width, height)      // then view.Pan, view.ZoomAt, view.Reveal, picture.Fit
//	list.Reset()
//	picture.Draw(&list, view, display.Emphasis{Selected: op})
//	paint(list.Codes, list.Strings)             // with display.Styles(dark)
//	hit := picture.HitTest(view, x, y)
//
// Ops are named by their IDs throughout. Package [display] describes the codes that a painter replays.
package scene
