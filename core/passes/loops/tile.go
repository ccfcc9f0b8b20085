package loops

import (
	"math"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// Tile cuts nests of loops into blocks.
var Tile = pass.Pass{
	Name: "affine-loop-tile", Class: "AffineLoopTiling", On: funcs.Func,
	Dialects: []string{"affine"},
	Roots:    []string{affineFor},
	Summary:  "Cut nests of loops into tiles that fit a cache",
	Doc: `A nest that sweeps whole rows has lost them from the cache when it needs them again. Tiling makes two loops of
each: the outer ones step from tile to tile, and the inner ones cover one tile. That changes the order of the turns, so
the pass first works out which turns touch the same memory, and declines if a later one would come to run first. It
takes the loops at the top of a function, as deep as each holds nothing but the next.`,
	Example: `func.func @transpose(%from: memref<8x8xf32>, %to: memref<8x8xf32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %x = affine.load %from[%i, %j] : memref<8x8xf32>
      affine.store %x, %to[%j, %i] : memref<8x8xf32>
    }
  }
  return
}`,
	ExampleOptions: "tile-size=4",
	Options: []pass.Option{
		{Name: "tile-size", Kind: pass.IntOption, Default: "0", Help: "The turns of each loop in one tile"},
		{Name: "tile-sizes", Kind: pass.ListOption, Help: "The same for each loop, from the outermost; 4 for the rest"},
		{Name: "cache-size", Kind: pass.IntOption, Default: "512", Help: "Without sizes: the KiB for a tile"},
		{Name: "separate", Kind: pass.BoolOption, Default: "false", Help: "Not supported: set partial tiles apart"},
	},
	Run: tileLoops,
}

const defaultTileSize = 4

func tileLoops(c *pass.Context, fn *ir.Op) error {
	if c.Bool("separate") {
		return fn.Errorf("cannot be tiled with the option separate, which Passlens does not support")
	}
	var given []int64
	for _, text := range c.List("tile-sizes") {
		size, err := strconv.ParseInt(text, 10, 32)
		if err != nil || size < 1 {
			return fn.Errorf("cannot be tiled: tile-sizes must be positive numbers, not %q", text)
		}
		given = append(given, size)
	}
	if size := c.Int("tile-size"); size < 0 || size > math.MaxInt32 || c.Int("cache-size") < 0 {
		return fn.Errorf("cannot be tiled: tile-size or cache-size is out of range")
	}
	c.OtherwiseRoots(fn, "tile", "it is not at the top of the function, nor all that a loop of such a nest holds")
	for _, op := range childrenOf(fn) {
		if !op.Is(affineFor) {
			continue
		}
		nest := perfectNest(op)
		reason := shapeProblem(nest)
		var sizes []int64
		if reason == "" {
			sizes = tileSizes(c, nest, given)
			reason = orderProblem(c, nest, sizes)
		}
		if reason == "" {
			c.Rewrite("tile nest", nest...)
			tile(nest, sizes)
			continue
		}
		for _, loop := range nest {
			c.Decline(loop, "tile", "%s", reason)
		}
	}
	return nil
}

func perfectNest(loop *ir.Op) []*ir.Op {
	nest := []*ir.Op{loop}
	for loop.Body().Len() == 2 && loop.Body().First().Is(affineFor) {
		loop = loop.Body().First()
		nest = append(nest, loop)
	}
	return nest
}

func shapeProblem(nest []*ir.Op) string {
	for i, loop := range nest {
		if loop.NumResults() > 0 {
			return "loop " + strconv.Itoa(i+1) + " of the nest carries values from turn to turn (iter_args)"
		}
		if slices.ContainsFunc(loop.Operands(), nest[0].Region(0).Defines) {
			return "the nest is no rectangle: a bound of loop " + strconv.Itoa(i+1) + " depends on an outer counter"
		}
	}
	return ""
}

func tileSizes(c *pass.Context, nest []*ir.Op, given []int64) []int64 {
	all := func(size int64) []int64 { return slices.Repeat([]int64{size}, len(nest)) }
	sizes, cache := all(defaultTileSize), c.Int("cache-size")<<10
	switch {
	case c.Int("tile-size") > 0:
		return all(c.Int("tile-size"))
	case len(given) > 0:
		copy(sizes, given)
		return sizes
	case cache <= 0:
		return all(1)
	}
	if bytes, isKnown := footprint(nest[0]); isKnown {
		excess := (bytes + cache - 1) / cache
		if excess <= 1 {
			c.Remark(nest[0], "touches %d bytes, which fit the cache, so tiles are of 1; give a tile-size", bytes)
			return all(1)
		}
		sizes = all(int64(math.Pow(float64(excess), 1/float64(len(nest)))))
		sizes[len(nest)-1] = max(1, excess/ir.Product(sizes[1:]))
	}
	// A size that divides the turns needs no partial tile.
	for i, loop := range nest {
		turns, isKnown := constantTurns(loop)
		if isKnown && turns > 1 {
			sizes[i] = min(sizes[i], turns/2)
		}
		for isKnown && turns%sizes[i] != 0 {
			sizes[i]--
		}
	}
	return sizes
}

func tile(nest []*ir.Op, sizes []int64) {
	anchor := nest[0]
	add := func(origin *ir.Op, from, to formula.Formula, step int64) *ir.Value {
		loop := builder{ir.Before(anchor).From(origin)}.segmented(affineFor, make([][]*ir.Value, 3), nil)
		formula.Lower.Set(loop, from)
		formula.Upper.Set(loop, to)
		loop.SetAttr("step", ir.Int(ir.Index, step))
		body := loop.AddRegion().AddBlock(ir.Index)
		anchor = atEnd(body, origin).Op(affineYield, nil, nil)
		return body.Arg(0)
	}
	var corners []*ir.Value
	for i, loop := range nest {
		corners = append(corners, add(loop, formula.Lower.Of(loop), formula.Upper.Of(loop), sizes[i]*stepOf(loop)))
	}
	for i, loop := range nest {
		counter := add(loop, formula.Shifted(corners[i], 0), tileEnd(loop, corners[i], sizes[i]), stepOf(loop))
		loop.Body().Arg(0).ReplaceUses(counter)
	}
	moveOps(nest[len(nest)-1].Body(), anchor)
	nest[0].Erase()
}

// tileEnd returns where the tile ends that starts at a corner. The last one may be cut short by the loop's bound.
func tileEnd(loop *ir.Op, corner *ir.Value, size int64) formula.Formula {
	if turns, isKnown := constantTurns(loop); isKnown && turns < size {
		return formula.Shifted(corner, turns*stepOf(loop))
	}
	whole := formula.Shifted(corner, size*stepOf(loop))
	if dividesTurns(size, loop) {
		return whole
	}
	end := formula.Upper.Of(loop)
	first := end.Adopt(whole)
	end.Results = slices.Concat(first, end.Results)
	return end
}
