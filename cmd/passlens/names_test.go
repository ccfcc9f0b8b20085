package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// mention is the name of an op in a string of the product's source.
type mention struct{ name, folder, place string }

// mentions finds the strings that consist of names such as dialect.name, for the dialects that have specs.
func mentions(t *testing.T) (found []mention) {
	t.Helper()
	catalog.Install()
	var dialects ir.Set[string]
	for _, def := range ir.KnownOps() {
		dialects.Add(def.Dialect)
	}
	const root = "../../"
	files := token.NewFileSet()
	visit := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		folder := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(name)), root)
		for node := range ast.Preorder(file) {
			for _, word := range namesIn(node) {
				if dialect, _, _ := strings.Cut(word, "."); dialects.Has(dialect) {
					found = append(found, mention{word, folder, files.Position(node.Pos()).String()})
				}
			}
		}
		return nil
	}
	for _, top := range []string{"cmd", "core", "layout", "wasm", "web"} {
		if err := filepath.WalkDir(root+top, visit); err != nil {
			t.Fatal(err)
		}
	}
	return found
}

var listOfNames = regexp.MustCompile(`^\s*\w+(\.\w+)+(\s+\w+(\.\w+)+)*\s*$`)

func namesIn(node ast.Node) []string {
	literal, is := node.(*ast.BasicLit)
	if !is || literal.Kind != token.STRING {
		return nil
	}
	text, _ := strconv.Unquote(literal.Value) // it has been parsed
	if !listOfNames.MatchString(text) {
		return nil
	}
	return strings.Fields(text)
}

// notOps are the names of types, attributes and files that look like those of ops.
var notOps = strings.Fields(`
	bufferization.access bufferization.buffer_layout bufferization.writable
	index.html index.json linalg.memoized_indexing_maps llvm.array llvm.ppc_fp128 llvm.ptr llvm.struct llvm.void
	mhlo.is_same_data_across_replicas mhlo.sharding
	tfl.description tfl.intermediates tfl.is_variable tfl.metadata tfl.schema_version tf_saved_model.semantics
	mhlo.attributes mhlo.frontend_attributes sdy.sharding
	mhlo.backend_config mhlo.num_partitions mhlo.num_replicas mhlo.spmd_output_sharding mhlo.spmd_parameters_shardings
	tf._noinline tf._resource_arg_unique_id tf._user_specified_name tf.aliasing_output tf.constraint tf.device tf.devices
	tf.entry_function tf.versions tf_executor.control tf_executor.token tf_saved_model.initializer_type
	tf._handle_dtypes tf._handle_shapes tf._input_shapes tf.gradient tf.signature.is_stateful
	tf_saved_model.bound_input tf_saved_model.exported_names tf_saved_model.index_path
	tfl._legalize_tfl_variables tfl.control tfr.name tfr.type`)

// unregistered are ops that TensorFlow's runtime has, though its dialect does not register them.
var unregistered = strings.Fields(`
	tf.InfeedEnqueue tf.OutfeedDequeue tf.OutfeedDequeueTuple tf.StatelessCase tf.StatelessIf tf.StatelessWhile`)

func TestEveryOpThatIsNamedHasASpec(t *testing.T) {
	for _, m := range mentions(t) {
		isExcused := strings.HasSuffix(m.name, "_") || slices.Contains(notOps, m.name) // a stem, or no op
		if opspec.Find(m.name) == nil && !isExcused && !slices.Contains(unregistered, m.name) {
			t.Errorf("%s: %s has no spec", m.place, m.name)
		}
	}
	var roots []string
	for _, p := range catalog.Passes() {
		roots = append(roots, p.Roots...)
	}
	for _, p := range dialect.Canonical() {
		roots = append(roots, p.Roots...)
	}
	for _, name := range roots {
		if opspec.Find(name) == nil && !slices.Contains(unregistered, name) {
			t.Errorf("a pass or a pattern starts from %s, which has no spec", name)
		}
	}
	if err := dialect.CanonicalIndex().Check(); err != nil {
		t.Error(err)
	}
}

func TestNothingBelowTheDialectsNamesTheirOps(t *testing.T) {
	dialects := layerOf(module + "core/dialect")
	for _, m := range mentions(t) {
		if layerOf(module+m.folder) > dialects && m.name != ir.ModuleName && !slices.Contains(notOps, m.name) {
			t.Errorf("%s names %s", m.place, m.name)
		}
	}
}
