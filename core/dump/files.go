package dump

import (
	"archive/zip"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/syntax"
)

// File is a file's name, with slashes, and its bytes.
type File struct{ Name, Text string }

// maxFiles is the most files of one dump. All together may hold syntax.MaxBytes once unpacked.
const maxFiles = 100_000

// Wanted reports whether a file in a folder or a zip can belong to a dump, so that others need not be read.
func Wanted(name string) bool {
	base := path.Base(name)
	kind := path.Ext(strings.TrimSuffix(base, ".gz"))
	return !strings.HasPrefix(base, ".") && (kind == ".mlir" || kind == ".log" || kind == ".txt" || base == "saved_model.pb")
}

// ReadFolder is Read for the wanted files in a folder and below it.
func ReadFolder(folder fs.FS) (*Dump, error) {
	u := &unpacker{room: syntax.MaxBytes}
	if err := u.folder(folder); err != nil {
		return nil, err
	}
	return index(u.files)
}

// Read indexes files. Several programs without banners are taken as the stages of one, in the order of their names.
func Read(files ...File) (*Dump, error) {
	u := &unpacker{room: syntax.MaxBytes}
	for _, file := range files {
		if !strings.HasPrefix(file.Text, "PK\x03\x04") {
			if err := u.add(file); err != nil {
				return nil, err
			}
			continue
		}
		archive, err := zip.NewReader(strings.NewReader(file.Text), int64(len(file.Text)))
		if err == nil {
			err = u.folder(archive)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return index(u.files)
}

type unpacker struct {
	files []File
	room  int
}

func (u *unpacker) folder(folder fs.FS) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !Wanted(name) {
			return err
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		text, err := u.read(file)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return u.add(File{name, text})
	})
}

// read keeps what there is of a stream that was cut off.
func (u *unpacker) read(r io.Reader) (string, error) {
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(r, int64(u.room)+1)); err != nil && (err != io.ErrUnexpectedEOF || text.Len() == 0) {
		return "", err
	}
	return text.String(), nil
}

func (u *unpacker) add(file File) error {
	if strings.HasPrefix(file.Text, "\x1f\x8b") {
		unpacked, err := gzip.NewReader(strings.NewReader(file.Text))
		if err == nil {
			file.Text, err = u.read(unpacked)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	if u.room -= len(file.Text); u.room < 0 || len(u.files) == maxFiles {
		return fmt.Errorf("the dump has more than %d MiB or %d files, which is the limit", syntax.MaxBytes>>20, maxFiles)
	}
	file.Text = strings.TrimPrefix(file.Text, "\uFEFF")
	u.files = append(u.files, file)
	return nil
}

// sortFiles orders files by the counters in their names, whatever folder they are in.
func sortFiles(files []File) {
	type key struct {
		stem     string
		counters []int
	}
	keys := map[string]key{}
	for _, file := range files {
		stem, counters := countersOf(path.Base(file.Name))
		keys[file.Name] = key{stem, counters}
	}
	lateness := func(f File) int {
		name := strings.ToLower(f.Name)
		return strings.Count(name, "after") + strings.Count(name, "output") - strings.Count(name, "before") - strings.Count(name, "input")
	}
	slices.SortStableFunc(files, func(a, b File) int {
		p, q := keys[a.Name], keys[b.Name]
		return cmp.Or(cmp.Compare(p.stem, q.stem), slices.Compare(p.counters, q.counters), lateness(a)-lateness(b))
	})
}

// countersOf finds TensorFlow's counter, as in "step_1.0012.bridge.after_CSE.mlir", or else the first run of numbers,
// as in "3_0_cse.mlir" or "stage-10.mlir". The stem is what comes before them.
func countersOf(name string) (stem string, counters []int) {
	fields := strings.Split(name, ".")
	for i := 1; i < len(fields); i++ {
		if n, err := strconv.Atoi(fields[i]); err == nil && len(fields[i]) >= 4 {
			return strings.Join(fields[:i], "."), []int{n}
		}
	}
	start := strings.IndexAny(name, "0123456789")
	if start < 0 {
		return "", nil
	}
	for field := range strings.FieldsFuncSeq(name[start:], func(r rune) bool { return r == '_' || r == '.' || r == '-' }) {
		n, err := strconv.Atoi(field)
		if err != nil {
			break
		}
		counters = append(counters, n)
	}
	if counters == nil {
		return "", nil
	}
	return name[:start], counters
}

// reproducerPipeline returns the pipeline that a crash reproducer carries, in either of its spellings, or "".
func reproducerPipeline(text string) string {
	if _, rest, found := strings.Cut(text, "mlir_reproducer:"); found {
		_, rest, _ = strings.Cut(rest, "pipeline:")
		rest = strings.TrimSpace(rest)
		for end := 1; end < len(rest); end++ {
			if rest[end] == '\\' {
				end++
			} else if rest[end] == '"' {
				quoted, _ := syntax.ParseAttr(rest[:end+1])
				return quoted.Str()
			}
		}
	}
	if rest, found := strings.CutPrefix(text, "// configuration: "); found {
		line, _, _ := strings.Cut(rest, "\n")
		_, rest, _ = strings.Cut(line, "-pass-pipeline='")
		rest, _, _ = strings.Cut(rest, "'")
		return rest
	}
	return ""
}
