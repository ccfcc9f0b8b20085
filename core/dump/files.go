package dump

import (
	"archive/zip"
	"cmp"
	"errors"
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
	return u.index()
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
	return u.index()
}

type unpacker struct {
	files []File
	room  int
	// cutOff tells of a gzipped file that ends too early.
	cutOff error
}

// index accepts a log that is cut off, since its earlier steps are whole, but no such program.
func (u *unpacker) index() (*Dump, error) {
	d, err := index(u.files)
	if err == nil && len(d.Passes) == 0 && u.cutOff != nil {
		return nil, u.cutOff
	}
	return d, err
}

// folder goes by the sizes that the files claim, so that too much is refused before any is read.
func (u *unpacker) folder(folder fs.FS) error {
	var names []string
	var sizes []int64
	room := int64(u.room)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !Wanted(name) {
			return err
		}
		info, err := fs.Stat(folder, name)
		if err != nil {
			return err
		}
		names, sizes = append(names, name), append(sizes, info.Size())
		if room -= info.Size(); room < 0 || info.Size() < 0 {
			return errTooLarge
		}
		return nil
	})
	for i := 0; err == nil && i < len(names); i++ {
		err = u.read(folder, names[i], sizes[i])
	}
	return err
}

func (u *unpacker) read(folder fs.FS, name string, size int64) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	text, err := readUpTo(file, size)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return u.add(File{name, text})
}

func (u *unpacker) add(file File) (err error) {
	if file.Text, err = gunzip(file.Text, u.room); errors.Is(err, io.ErrUnexpectedEOF) {
		u.cutOff = fmt.Errorf("%s is cut off: %w", file.Name, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	if u.room -= len(file.Text); u.room < 0 {
		return fmt.Errorf("%s: %w", file.Name, errTooLarge)
	}
	if len(u.files) == maxFiles {
		return fmt.Errorf("the dump has more than %d files, which is the limit", maxFiles)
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
			switch rest[end] {
			case '\\':
				end++
			case '"':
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
