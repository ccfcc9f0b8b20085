//go:build js

// Chip is the program of the chip view's iframe. It paints the frames of web/chip with Ebitengine; the controls and the
// labels are HTML, which web/browser/chip.ts keeps.
package main

import (
	"encoding/json"
	"log"
	"math"
	"strconv"
	"syscall/js"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/passlens/passlens/web/chip"
	"github.com/passlens/passlens/web/protocol/chipdata"
)

// controlsHeight is the room at the bottom that assets/styles/chip.css gives to the controls.
const controlsHeight = 40

type game struct {
	player               chip.Player
	dark, painted        bool
	width, height, scale float64
	updated              time.Time
	// textures has one for each size of grid.
	textures map[int]*ebiten.Image
}

func main() {
	g := &game{player: chip.Player{Speed: 1}, textures: map[int]*ebiten.Image{}}
	js.Global().Call("passlensChipStarted", js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		g.command(arguments[0].String(), arguments[1].String())
		return nil
	}))
	ebiten.SetScreenClearedEveryFrame(false)
	ebiten.SetTPS(ebiten.SyncWithFPS)
	log.Fatal(ebiten.RunGameWithOptions(g, &ebiten.RunGameOptions{InitUnfocused: true}))
}

func (g *game) command(name, value string) {
	number, _ := strconv.ParseFloat(value, 64) // not every command has one
	switch step, _ := g.player.Position(); name {
	case "show":
		var hardware chipdata.Hardware
		if json.Unmarshal([]byte(value), &hardware) == nil {
			g.player.Show(hardware)
		}
	case "theme":
		g.dark = value == "dark"
	case "view":
		g.player.Switch(chip.View(value))
	case "play":
		g.player.Playing = !g.player.Playing
	case "step":
		g.player.JumpTo(step + int64(number))
	case "seek":
		g.player.JumpTo(int64(number))
	case "speed":
		g.player.Speed = number
	}
	g.painted = false
}

func (g *game) Update() error {
	const longestPause = 0.25 // a hidden tab gets no updates
	if g.player.Advance(min(time.Since(g.updated).Seconds(), longestPause)) {
		g.painted = false
	}
	g.updated = time.Now()
	return nil
}

func (g *game) Layout(width, height int) (int, int) {
	w, h, scale := float64(width), float64(height), ebiten.Monitor().DeviceScaleFactor()
	g.painted = g.painted && w == g.width && h == g.height && scale == g.scale
	g.width, g.height, g.scale = w, h, scale
	return max(1, int(math.Ceil(w*scale))), max(1, int(math.Ceil(h*scale)))
}

func (g *game) Draw(screen *ebiten.Image) {
	if g.painted {
		return
	}
	g.painted = true
	frame, scale := g.player.Frame(float32(g.width), float32(g.height-controlsHeight)), float32(g.scale)
	screen.Fill(chip.Paper.Color(g.dark))
	for _, grid := range frame.Grids {
		g.drawGrid(screen, grid)
	}
	for _, box := range frame.Boxes {
		vector.DrawFilledRect(screen, box.X*scale, box.Y*scale, max(box.W*scale, 1), max(box.H*scale, 1), box.Ink.Color(g.dark), false)
	}
	step, last := g.player.Position()
	state, _ := json.Marshal(map[string]any{"view": g.player.View(), "playing": g.player.Playing, "step": step, "last": last,
		"status": g.player.Status(), "labels": frame.Labels}) // finite numbers and strings cannot fail
	js.Global().Call("passlensChipPainted", string(state))
}

func (g *game) drawGrid(screen *ebiten.Image, grid chip.Grid) {
	if g.textures[grid.Side] == nil {
		g.textures[grid.Side] = ebiten.NewImage(grid.Side, grid.Side)
	}
	pixels := make([]byte, 0, 4*len(grid.Cells))
	for _, ink := range grid.Cells {
		c := ink.Color(g.dark)
		pixels = append(pixels, c.R, c.G, c.B, c.A)
	}
	g.textures[grid.Side].WritePixels(pixels)
	var options ebiten.DrawImageOptions
	options.GeoM.Scale(float64(grid.Cell), float64(grid.Cell))
	options.GeoM.Translate(float64(grid.X), float64(grid.Y))
	options.GeoM.Scale(g.scale, g.scale)
	screen.DrawImage(g.textures[grid.Side], &options)
}
