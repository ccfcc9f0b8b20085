package ir

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

type countingFile struct {
	data []byte
	read int
}

func (f *countingFile) ReadAt(into []byte, offset int64) (int, error) {
	f.read += len(into)
	return bytes.NewReader(f.data).ReadAt(into, offset)
}

func storedWeights(t *testing.T, data []byte) (*Attr, *countingFile) {
	t.Helper()
	file := &countingFile{data: data}
	a, err := DenseStored(Tensor(I32, int64(len(data)/4)), io.NewSectionReader(file, 0, int64(len(data))))
	if err != nil {
		t.Fatal(err)
	}
	file.read = 0
	return a, file
}

func randomBytes(seed byte, count int) []byte {
	data := make([]byte, count)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestWeightsStayInTheirFileUntilAnElementIsAskedFor(t *testing.T) {
	data := randomBytes(1, 3*pieceBytes+8)
	a, file := storedWeights(t, data)
	if a.IsSplat() || a.Len() != len(data)/4 || len(a.Brief()) > 100 || Array(a).Len() != 1 || file.read != 0 {
		t.Fatalf("%s took %d bytes", a.Brief(), file.read)
	}
	var streamed []byte
	for piece := range a.RawPieces() {
		streamed = append(streamed, piece...)
	}
	if !bytes.Equal(streamed, data) || a.weights.held.Load() != nil {
		t.Error("the pieces are wrong, or were kept")
	}
	if a.Raw() != string(data) || a != DenseRaw(a.Type(), string(data)) {
		t.Error("stored weights differ from the same ones in memory")
	}
}

func TestStoredSplatsAreFoundAcrossPieces(t *testing.T) {
	data := bytes.Repeat([]byte{7, 0, 0, 0}, pieceBytes/2)
	if a, _ := storedWeights(t, data); !a.IsSplat() || a.IntAt(5) != 7 {
		t.Errorf("got %s", a.Brief())
	}
	copy(data[pieceBytes:], bytes.Repeat([]byte{8, 0, 0, 0}, pieceBytes/4))
	if a, _ := storedWeights(t, data); a.IsSplat() {
		t.Error("two pieces that are each a splat were taken for one")
	}
}

func TestAFileThatHasChangedGivesNoWeights(t *testing.T) {
	a, file := storedWeights(t, randomBytes(2, 2*largeBytes))
	file.data[100]++
	defer func() {
		if lost, is := recover().(LostWeights); !is || !strings.Contains(lost.Error(), "has changed") {
			t.Errorf("got %v", lost)
		}
	}()
	a.IntAt(0)
}
