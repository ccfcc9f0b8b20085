package savedmodel_test

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"

	"github.com/passlens/passlens/core/catalog"
	. "github.com/passlens/passlens/core/catalog/graphtest"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/graphdef/proto"
	"github.com/passlens/passlens/core/read/savedmodel"
	"github.com/passlens/passlens/core/tpu"
)

func TestMain(m *testing.M) {
	catalog.Install()
	os.Exit(m.Run())
}

// parts are the texts of a SavedModel with one shard.
type parts struct{ graph, index, data string }

func partsOf(t testing.TB, name string) parts {
	files := Unpack(t, name)
	text := func(suffix string) string {
		return files[slices.IndexFunc(files, func(f read.File) bool { return strings.Contains(f.Name, suffix) })].Text
	}
	return parts{text("saved_model.pb"), text(".index"), text(".data-")}
}

func (p parts) files() []read.File {
	return []read.File{
		{Name: "saved_model.pb", Text: p.graph},
		{Name: "variables/variables.index", Text: p.index},
		{Name: "variables/variables.data-00000-of-00001", Text: p.data},
	}
}

func (p parts) exercise() bool { return Exercise(savedmodel.Open(p.files()[0], p.files())) }

func TestModelsRunToTensorFlowsResults(t *testing.T) {
	for name, c := range Cases(t) {
		t.Run(name, func(t *testing.T) {
			program := Must(Load(read.Ends{}, Unpack(t, name)...))(t)
			c.Check(t, program)
			Must(tpu.Estimate(program.Freeze(), tpu.Options{Function: c.Function}))(t)
			Transform(t, program, "tf-freeze-model")
			c.Check(t, program)
		})
	}
}

func TestFreezingLeavesOnlyTheVariableThatIsWritten(t *testing.T) {
	program := Must(Load(read.Ends{}, Unpack(t, "shared_function.zip")...))(t)
	Transform(t, program, "tf-saved-model-freeze-global-tensors")
	left := program.Root().Find(tf.GlobalTensor)
	if len(left) != 1 || left[0].Attr("type").Type() != ir.Tensor(ir.I32) {
		t.Errorf("got %v", ir.Map(left, ir.SymbolName))
	}
	Cases(t)["shared_function.zip"].Check(t, program)
}

func TestAFrozenModelIsExportedUnderTheNamesOfItsSignature(t *testing.T) {
	program := Must(Load(read.Ends{}, Unpack(t, "dense.zip")...))(t)
	Transform(t, program, "tf-freeze-model")
	file := read.File{Name: "frozen.pb", Text: string(Must(graphdef.Export(program, false))(t))}
	Cases(t)["dense.zip"].Check(t, Must(Load(read.Ends{Feeds: []string{"x"}, Fetches: []string{"y"}}, file))(t))
}

func TestWithoutItsVariablesAModelOpensAndARunSaysWhatIsMissing(t *testing.T) {
	program := Must(Load(read.Ends{}, partsOf(t, "dense.zip").files()[0]))(t)
	Transform(t, program, "tf-freeze-model")
	_, err := Cases(t)["dense.zip"].Run(t, program)
	if err == nil || !strings.Contains(err.Error(), "folder variables") {
		t.Errorf("got %v", err)
	}
}

func TestTheGraphMayBeTextAndTheFilesMayLoseTheirFolder(t *testing.T) {
	files := partsOf(t, "dense.zip").files()
	files[0] = read.File{Name: "saved_model.pbtxt", Text: string(proto.Decode("SavedModel", files[0].Bytes()).Print())}
	for i := range files {
		files[i].Name = strings.TrimPrefix(files[i].Name, "variables/")
	}
	Cases(t)["dense.zip"].Check(t, Must(Load(read.Ends{}, files...))(t))
}

// firstBlock returns the one that has all entries of a small index.
func firstBlock(index string) string {
	emptyBlockAt, _ := binary.Uvarint([]byte(index[len(index)-48:]))
	return index[:emptyBlockAt-5]
}

// indexOf returns an index with one block of entries.
func indexOf(block string, isPacked bool) string {
	var file []byte
	add := func(block []byte, compression byte) (handle []byte) {
		handle = binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(file))), uint64(len(block)))
		block = append(block, compression)
		sum := bits.RotateLeft32(crc32.Checksum(block, crc32.MakeTable(crc32.Castagnoli)), 17) + 0xa282ead8
		file = binary.LittleEndian.AppendUint32(append(file, block...), sum)
		return handle
	}
	var entries []byte
	if isPacked {
		entries = add(snappy.Encode(nil, []byte(block)), 1)
	} else {
		entries = add([]byte(block), 0)
	}
	list := add(slices.Concat([]byte{0, 0, byte(len(entries))}, entries, []byte{0, 0, 0, 0, 1, 0, 0, 0}), 0)
	footer := slices.Concat([]byte{0, 0}, list, make([]byte, 40))[:40]
	return string(binary.LittleEndian.AppendUint64(append(file, footer...), 0xdb4775248b80fb57))
}

func TestTheIndexMayBeCompressed(t *testing.T) {
	p := partsOf(t, "dense.zip")
	p.index = indexOf(firstBlock(p.index), true)
	Cases(t)["dense.zip"].Check(t, Must(Load(read.Ends{}, p.files()...))(t))
}

func TestADamagedCheckpointSaysWhere(t *testing.T) {
	p := partsOf(t, "dense.zip")
	for want, damaged := range map[string]parts{
		`variables.index: at byte 0: a block is corrupt`: {p.graph, "\x01" + p.index[1:], p.data},
		`so it may be cut off`:                           {p.graph, p.index[:len(p.index)-1], p.data},
		`-of-00001: at byte 5, in the variable "w/`:      {p.graph, p.index, p.data[:5]},
		`VARIABLE_VALUE": its bytes are corrupt`:         {p.graph, p.index, "\n\x12\x01" + p.data[3:]},
	} {
		_, err := Load(read.Ends{}, damaged.files()...)
		if !errors.As(err, new(*read.Fault)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Load(read.Ends{}, p.files()[:2]...); err == nil || !strings.Contains(err.Error(), "00001 is missing") {
		t.Errorf("without the shard: got %v", err)
	}
}

func TestDamageIsNoPanic(t *testing.T) {
	for _, name := range []string{"dense.zip", "session_references.zip", "without_signatures.zip"} {
		p, refused := partsOf(t, name), 0
		var copies []parts
		for _, graph := range Damaged(p.graph, 100) {
			copies = append(copies, parts{graph, p.index, p.data})
		}
		for _, block := range Damaged(firstBlock(p.index), 50) {
			copies = append(copies, parts{p.graph, indexOf(block, false), p.data})
		}
		for _, damaged := range copies {
			if !damaged.exercise() {
				refused++
			}
		}
		if refused < 100 {
			t.Errorf("%s: only %d copies are refused", name, refused)
		}
	}
}

// The index is fuzzed as it is and as a block with a right checksum, which the fuzzer would never guess.
func FuzzSavedModel(f *testing.F) {
	for name := range Cases(f) {
		p := partsOf(f, name)
		f.Add(p.graph, p.index, p.data, false)
		f.Add(p.graph, firstBlock(p.index), p.data, true)
	}
	f.Fuzz(func(_ *testing.T, graph, index, data string, isBlock bool) {
		if isBlock {
			index = indexOf(index, len(index)%2 == 0)
		}
		parts{graph, index, data}.exercise()
	})
}
