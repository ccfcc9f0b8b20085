package sharding

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/internal/wire"
	"github.com/passlens/passlens/core/ir"
)

// Proto is XLA's OpSharding with all its fields, for passes that hand it on.
type Proto struct{ wire.Message }

// The fields of an OpSharding.
const (
	kindField           = 1
	tilesField          = 3
	devicesField        = 4
	elementsField       = 5
	lastReplicatesField = 6
	lastKindsField      = 8
	iotaShapeField      = 9
	iotaOrderField      = 10
	isGroupField        = 11
	groupField          = 12
	isLikeField         = 13
	namedField          = 14
)

// ParseProto reads the bytes of an OpSharding, or XLA's text for one that has no mesh and is no tuple.
func ParseProto(text string) (Proto, bool) {
	if message, ok := wire.Parse(text); ok {
		return Proto{message}, true
	}
	r := &scanner{rest: text}
	r.expect("{")
	p := r.classic()
	r.expect("}")
	return p, r.end() == nil && text != "{}"
}

// OnDevice returns the sharding that puts a whole tensor on one device.
func OnDevice(device int64) Proto {
	return Proto{wire.Message{}.WithInt(kindField, int64(Maximal)).WithInts(tilesField, 1).WithInts(devicesField, device)}
}

// Kind returns the way in which the tensor is spread.
func (p Proto) Kind() Kind { return Kind(p.Int(kindField)) }

// Elements returns the shardings of a Tuple.
func (p Proto) Elements() []Proto {
	return ir.Map(p.Messages(elementsField), func(m wire.Message) Proto { return Proto{m} })
}

// Grid returns the number of tiles along each dimension of the tensor.
func (p Proto) Grid() []int64 {
	grid := p.Ints(tilesField)
	return grid[:max(0, len(grid)-len(p.lastKinds()))]
}

// lastKinds says what the last dimensions of the grid of devices are for, which cut nothing.
func (p Proto) lastKinds() []int64 {
	if p.Int(lastReplicatesField) != 0 {
		return append(p.Ints(lastKindsField), int64(Replicated))
	}
	return p.Ints(lastKindsField)
}

// Cores returns the devices, in the row-major order of the tiles. The copies of a tile follow each other.
func (p Proto) Cores() []int64 {
	shape := p.Ints(iotaShapeField)
	if listed := p.Ints(devicesField); len(listed) > 0 || len(shape) == 0 {
		return listed
	}
	return transposed(shape, p.Ints(iotaOrderField))
}

// TileOf returns, for each of a replica's cores, the row-major number of its tile.
func (p Proto) TileOf(cores int) ([]int, error) {
	grid, listed := p.Grid(), p.Cores()
	if len(listed) != cores || !fits(grid) || int64(cores)%ir.Product(grid) != 0 {
		return nil, fmt.Errorf("the sharding %s does not fit %d cores", p, cores)
	}
	tileOf := slices.Repeat([]int{-1}, cores)
	for i, core := range listed {
		if core < 0 || core >= int64(cores) || tileOf[core] >= 0 {
			return nil, fmt.Errorf("the sharding %s does not name each of %d cores once", p, cores)
		}
		tileOf[core] = i / (cores / int(ir.Product(grid)))
	}
	return tileOf, nil
}

// String returns XLA's text for it, with the devices listed.
func (p Proto) String() string {
	switch p.Kind() {
	case Maximal:
		return "{maximal device=" + join(p.Cores(), ",") + "}"
	case Tuple:
		return fmt.Sprintf("{tuple of %d}", len(p.Elements()))
	case Tiled:
	default:
		return "{" + kindWord(int64(p.Kind())) + "}"
	}
	text := "{devices=[" + join(p.Ints(tilesField), ",") + "]" + join(p.Cores(), ",")
	if p.Int(lastReplicatesField) != 0 {
		text += " last_tile_dim_replicate"
	}
	if last := p.Ints(lastKindsField); len(last) > 0 {
		text += " last_tile_dims={" + strings.Join(ir.Map(last, kindWord), ", ") + "}"
	}
	return text + "}"
}

func kindWord(kind int64) string {
	if kind < 0 || kind >= int64(len(kindWords)) {
		return strconv.FormatInt(kind, 10)
	}
	return kindWords[kind]
}

func join(values []int64, separator string) string {
	return strings.Join(ir.Map(values, func(value int64) string { return strconv.FormatInt(value, 10) }), separator)
}
