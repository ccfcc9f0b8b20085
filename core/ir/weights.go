package ir

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// largeBytes is the size past which dense elements are weights. Weights are interned by a digest of their bytes, so that
// those can stay in their file.
const largeBytes = 16 << 10

// pieceBytes is about how much of a file is read at once.
const pieceBytes = 1 << 20

// weights are the bytes of a large dense attribute. They are held, or lie in a file, or both.
type weights struct {
	held   atomic.Pointer[string]
	stored atomic.Pointer[io.SectionReader]
	digest uint64
}

// LostWeights is what the accessors of an attribute panic with if its file can no longer be read.
type LostWeights struct{ cause error }

func (e LostWeights) Error() string { return "the weights cannot be read: " + e.cause.Error() }

var errWeightsChanged = errors.New("the file has changed since it was opened; open it again")

func internWeights(t *Type, digest uint64) *Attr {
	key := attrKey{kind: DenseAttr, typ: t, str: strconv.FormatUint(digest, 16), bits: isWeights}
	hash := mix(digest, t.hash)
	isWanted := func(a *Attr) bool { return a.attrKey == key }
	return attrs.intern(hash, isWanted, func() *Attr {
		return &Attr{attrKey: key, hash: hash, weights: &weights{digest: digest}}
	})
}

// DenseStored is DenseRaw for bytes that lie in a file. It reads them once. If they are many it keeps none, and reads
// them again when an element is asked for. The caller has checked that they are as many as the type needs.
func DenseStored(t *Type, stored *io.SectionReader) (*Attr, error) {
	if stored.Size() <= largeBytes {
		raw, err := readAll(stored)
		return DenseRaw(t, raw), err
	}
	digest := xxhash.New()
	width, first, isSplat := t.Elem().ByteWidth(), "", true
	for piece, err := range pieces(stored, width) {
		if err != nil {
			return nil, err
		}
		if first == "" {
			first = string(piece[:width])
		}
		isSplat = isSplat && string(piece[:width]) == first && string(piece[width:]) == string(piece[:len(piece)-width])
		_, _ = digest.Write(piece) // it never fails
	}
	if isSplat {
		return DenseRaw(t, first), nil
	}
	a := internWeights(t, digest.Sum64())
	a.weights.stored.Store(stored) // of two files with the same weights, the newer is likelier to last
	return a, nil
}

// buffers keeps a model of gigabytes from leaving as much garbage.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// pieces gives whole elements in a buffer that it reuses.
func pieces(stored *io.SectionReader, width int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		spare, _ := buffers.Get().(*[]byte)
		defer buffers.Put(spare)
		size := int(min(stored.Size(), int64(max(width, pieceBytes/width*width))))
		*spare = slices.Grow((*spare)[:0], size)
		buffer := (*spare)[:size]
		for at := int64(0); at < stored.Size(); at += int64(len(buffer)) {
			piece := buffer[:min(int64(len(buffer)), stored.Size()-at)]
			if n, err := stored.ReadAt(piece, at); n < len(piece) {
				yield(nil, fmt.Errorf("reading %d bytes: %w", len(piece), err))
				return
			}
			if !yield(piece, nil) {
				return
			}
		}
	}
}

func readAll(stored *io.SectionReader) (string, error) {
	var raw strings.Builder
	raw.Grow(int(stored.Size()))
	for piece, err := range pieces(stored, 1) {
		if err != nil {
			return "", err
		}
		raw.Write(piece)
	}
	return raw.String(), nil
}

func (w *weights) load() string {
	if held := w.held.Load(); held != nil {
		return *held
	}
	raw, err := readAll(w.stored.Load())
	if err == nil && xxhash.Sum64String(raw) != w.digest {
		err = errWeightsChanged
	}
	if err != nil {
		panic(LostWeights{err})
	}
	w.held.Store(&raw)
	return raw
}

// IsWeights reports whether a is dense, and too large to be turned into text or read unless the user asks for that.
func (a *Attr) IsWeights() bool { return a.orNone().weights != nil }

const weightsPrefix = "dense_resource<__weights_"

// WeightsName is what stands for dense elements in a text that leaves them out. It is the same in every run. It is ""
// for elements that print as numbers which one can read.
func (a *Attr) WeightsName() string {
	switch {
	case a.IsWeights():
		return weightsPrefix + a.str + ">"
	case a.Kind() == DenseAttr && !a.IsSplat() && a.Len() > hexThreshold:
		return weightsPrefix + strconv.FormatUint(xxhash.Sum64String(a.str), 16) + ">"
	}
	return ""
}

// NamesWeights reports whether an attribute was read from a [Attr.WeightsName], which is then its Str.
func NamesWeights(a *Attr) bool {
	return a.Kind() == OpaqueAttr && strings.HasPrefix(a.str, weightsPrefix)
}

// Brief is String, except that elements which have a [Attr.WeightsName] go by that.
func (a *Attr) Brief() string {
	if name := a.WeightsName(); name != "" {
		return name + " : " + a.typ.text
	}
	return a.String()
}

// RawPieces gives what Raw does, in pieces of whole elements, without holding weights that lie in a file. A piece is
// valid until the next.
func (a *Attr) RawPieces() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var stored *io.SectionReader
		if a.IsWeights() && a.weights.held.Load() == nil {
			stored = a.weights.stored.Load()
		} else {
			stored = io.NewSectionReader(strings.NewReader(a.Raw()), 0, int64(len(a.Raw())))
		}
		for piece, err := range pieces(stored, max(1, a.Type().Elem().ByteWidth())) {
			if err != nil {
				panic(LostWeights{err})
			}
			if !yield(piece) {
				return
			}
		}
	}
}
