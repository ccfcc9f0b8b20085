// Package tpu reads and writes the protocol buffers that TPU programs carry in string attributes: topologies,
// shardings and compile metadata. [Decode] turns a topology or metadata into named fields for display.
package tpu

import (
	"github.com/passlens/passlens/core/internal/wire"
	"github.com/passlens/passlens/core/sharding"
)

// Message is a protocol buffer.
type Message = wire.Message

// ParseMessage splits bytes into fields.
func ParseMessage(text string) (Message, bool) { return wire.Parse(text) }

// Sharding says how a tensor is spread over the cores of a replica.
type Sharding = sharding.Proto

// The kinds of sharding that TensorFlow's passes tell apart.
const (
	Replicated = sharding.Replicated
	Maximal    = sharding.Maximal
	Tuple      = sharding.Tuple
	Tiled      = sharding.Tiled
)

// ParseSharding reads the bytes of an OpSharding, or XLA's text for one.
func ParseSharding(text string) (Sharding, bool) { return sharding.ParseProto(text) }

// OnCore returns the sharding that puts a whole tensor on one core.
func OnCore(core int64) Sharding { return sharding.OnDevice(core) }
