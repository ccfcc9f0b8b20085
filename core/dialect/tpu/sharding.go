package tpu

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Sharding says how a tensor is spread over the cores of a replica. It is XLA's OpSharding.
type Sharding struct{ Message }

// ShardingKind is the way in which it is spread.
type ShardingKind int64

// Each core has all of a Replicated tensor, and one core has a Maximal one. A Tiled one is cut into a grid.
const (
	Replicated ShardingKind = iota
	Maximal
	Tuple
	Tiled
	Manual
)

// maxTiles bounds what a few bytes of sharding can make us allocate.
const maxTiles = 1 << 20

// OnCore returns the sharding that puts a whole tensor on one core.
func OnCore(core int64) Sharding {
	return Sharding{Message{}.WithInt(1, int64(Maximal)).WithInts(3, 1).WithInts(4, core)}
}

// Kind returns the way in which the tensor is spread.
func (s Sharding) Kind() ShardingKind { return ShardingKind(s.Int(1)) }

// Elements returns the shardings of a Tuple.
func (s Sharding) Elements() []Sharding {
	return ir.Map(s.Messages(5), func(m Message) Sharding { return Sharding{m} })
}

// Grid returns the number of tiles along each dimension of the tensor.
func (s Sharding) Grid() []int64 {
	grid := s.Ints(3)
	return grid[:max(0, len(grid)-int(s.Int(6)&1)-len(s.Ints(8)))]
}

// Cores returns the cores, in the row-major order of the tiles. Where tiles are repeated, their copies follow each other.
func (s Sharding) Cores() []int64 {
	shape, order := s.Ints(9), s.Ints(10)
	if listed := s.Ints(4); len(listed) > 0 || len(shape) == 0 || len(order) != len(shape) {
		return listed
	}
	// The cores are 0, 1, ... laid out in shape, and read with the axes in another order.
	cores := []int64{0}
	for _, axis := range order {
		if axis < 0 || axis >= int64(len(shape)) || shape[axis] < 1 || shape[axis] > maxTiles/int64(len(cores)) {
			return nil
		}
		var next []int64
		for _, core := range cores {
			for i := range shape[axis] {
				next = append(next, core+i*ir.Product(shape[axis+1:]))
			}
		}
		cores = next
	}
	return cores
}

// TileOf returns, for each of a replica's cores, the row-major number of its tile.
func (s Sharding) TileOf(cores int) ([]int, error) {
	grid, listed := s.Grid(), s.Cores()
	if tiles := ir.Product(grid); len(listed) != cores || slices.ContainsFunc(grid, func(n int64) bool { return n < 1 || n > maxTiles }) ||
		tiles < 1 || int64(cores)%tiles != 0 {
		return nil, fmt.Errorf("the sharding %s does not fit %d cores", s, cores)
	}
	tileOf := slices.Repeat([]int{-1}, cores)
	for i, core := range listed {
		if core < 0 || core >= int64(cores) || tileOf[core] >= 0 {
			return nil, fmt.Errorf("the sharding %s does not name each of %d cores once", s, cores)
		}
		tileOf[core] = i / (cores / int(ir.Product(grid)))
	}
	return tileOf, nil
}

// String returns XLA's text for it.
func (s Sharding) String() string {
	switch s.Kind() {
	case Replicated:
		return "{replicated}"
	case Maximal:
		return "{maximal device=" + join(s.Cores()) + "}"
	case Manual:
		return "{manual}"
	case Tuple:
		return fmt.Sprintf("{tuple of %d}", len(s.Elements()))
	}
	text := "{devices=[" + join(s.Ints(3)) + "]" + join(s.Cores())
	if s.Int(6) != 0 {
		text += " last_tile_dim_replicate"
	}
	if last := s.Ints(8); len(last) > 0 {
		text += " last_tile_dims={" + strings.ToLower(strings.Join(ir.Map(last, shardingSchema[8].format), ", ")) + "}"
	}
	return text + "}"
}

var (
	maximalText = regexp.MustCompile(`^\{maximal device=(\d+)\}$`)
	tiledText   = regexp.MustCompile(`^\{devices=\[([\d,]+)\](?:([\d,]+)|<=\[([\d,]+)\](?:T\(([\d,]+)\))?)( last_tile_dim_replicate)?(?: last_tile_dims=\{([a-z, ]+)\})?\}$`)
)

// ParseSharding reads the bytes of an OpSharding, or XLA's text for one that is no tuple.
func ParseSharding(text string) (Sharding, bool) {
	if message, ok := ParseMessage(text); ok {
		return Sharding{message}, true
	}
	if found := maximalText.FindStringSubmatch(text); found != nil {
		return OnCore(split(found[1])[0]), true
	}
	found := tiledText.FindStringSubmatch(text)
	if found == nil {
		return Sharding{Message{}.WithInt(1, map[string]int64{"{manual}": int64(Manual)}[text])}, text == "{replicated}" || text == "{manual}"
	}
	shape, order := split(found[3]), split(found[4])
	for len(order) < len(shape) {
		order = append(order, int64(len(order)))
	}
	last := ir.Map(strings.Fields(strings.ReplaceAll(strings.ToUpper(found[6]), ",", " ")), func(kind string) int64 {
		return int64(slices.Index(shardingSchema[8].values, kind))
	})
	return Sharding{Message{}.WithInt(1, int64(Tiled)).WithInts(3, split(found[1])...).WithInts(4, split(found[2])...).
		WithBool(6, found[5] != "").WithInts(8, last...).WithInts(9, shape...).WithInts(10, order...)}, true
}

func split(text string) []int64 {
	return ir.Map(strings.FieldsFunc(text, func(r rune) bool { return r == ',' }), func(digits string) int64 {
		value, _ := strconv.ParseInt(digits, 10, 64)
		return value
	})
}
