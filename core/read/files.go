package read

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/syntax"
)

// File is a file's name, with slashes, and its bytes.
type File struct {
	Name, Text string
	// Large, if it is not nil, has the bytes in place of Text. In a [Bundle] only a model or a log can be
	// large, and a log is in UTF-8.
	Large *io.SectionReader
	// Later, if it is not nil, reads the text in place of Text. See [IsReadLater].
	Later func() (string, error)
	// InFolder is set if the file came with its folder, and was not chosen by itself.
	InFolder bool
}

// maxFiles is the most files of one dump. All together may hold syntax.MaxBytes once unpacked, besides the
// logs that are read in place.
const maxFiles = 100_000

// Wanted reports whether a file in a folder or an archive can belong to a dump or a model, so that others need not
// be read.
func Wanted(name string) bool {
	base := path.Base(name)
	if slices.Contains([]string{".gz", ".xz", ".zst"}, path.Ext(base)) {
		base = strings.TrimSuffix(base, path.Ext(base))
	}
	isText := slices.Contains([]string{".mlir", ".hlo", ".log", ".txt"}, path.Ext(base))
	isModel := path.Ext(base) == ".tflite" || path.Ext(base) == ".mlirbc"
	isSaved := base == savedModelName || base == savedModelName+"txt" || isCheckpoint(base)
	return !strings.HasPrefix(base, ".") && (isText || isModel || isSaved)
}

// Hidden reports whether a file is not worth naming: people do not see it or its folder, or it comes with any SavedModel.
func Hidden(name string) bool {
	base := path.Base(name)
	return strings.Contains("/"+name, "/.") || base == "fingerprint.pb" || base == "keras_metadata.pb"
}

// Bundle is the files that the user brought, unpacked.
type Bundle struct {
	// Files has at least one.
	Files []File
	// PassedOver names those that were not worth reading.
	PassedOver []string
	// CutOff tells of a compressed file or an archive that ends too early, or is nil.
	CutOff error
}

// Folder is Files for the wanted files in a folder and below it.
func Folder(folder fs.FS) (Bundle, error) {
	u := &unpacker{room: syntax.MaxBytes}
	if err := u.folder(folder); err != nil {
		return Bundle{}, err
	}
	return u.bundle()
}

// Files undoes compression, and takes the files out of archives.
func Files(files ...File) (Bundle, error) {
	u := &unpacker{room: syntax.MaxBytes}
	for _, file := range files {
		if file.InFolder && !u.wants(file.Name) {
			continue
		}
		if err := u.add(file); err != nil {
			return Bundle{}, err
		}
	}
	return u.bundle()
}

type unpacker struct {
	files      []File
	passedOver []string
	room       int
	laterBytes int64
	// cutOff tells of a compressed file that ends too early.
	cutOff error
}

func (u *unpacker) bundle() (Bundle, error) {
	if len(u.files) == 0 {
		return Bundle{}, cmp.Or(u.cutOff, errors.New("there is no .mlir, .hlo, .log or .txt file in it, and no model"))
	}
	u.passOverStrayModels()
	var err error
	if len(u.files) == 1 && u.files[0].Later != nil {
		u.files[0], err = u.files[0].Held() // alone, it is no dump
	}
	return Bundle{u.files, u.passedOver, u.cutOff}, err
}

// passOverStrayModels leaves out the models that a compiler has written beside its texts.
func (u *unpacker) passOverStrayModels() {
	texts := slices.DeleteFunc(slices.Clone(u.files), liesInPlace)
	if len(texts) == 0 || slices.ContainsFunc(u.files, File.isSavedModel) {
		return
	}
	for _, file := range u.files {
		if liesInPlace(file) {
			u.passedOver = append(u.passedOver, file.Name)
		}
	}
	u.files = texts
}

// wants is Wanted, but notes the files that it turns down.
func (u *unpacker) wants(name string) bool {
	wanted := Wanted(name)
	if !wanted && !Hidden(name) {
		u.passedOver = append(u.passedOver, name)
	}
	return wanted
}

// folder goes by the sizes that the files claim, so that too much is refused before any is read.
func (u *unpacker) folder(folder fs.FS) error {
	var names []string
	var sizes []int64
	room := int64(u.room)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !u.wants(name) {
			return err
		}
		info, err := fs.Stat(folder, name)
		if err != nil {
			return err
		}
		names, sizes = append(names, name), append(sizes, info.Size())
		if IsReadLater(name, info.Size()) {
			return nil
		}
		if _, isZipped := info.Sys().(*zip.FileHeader); isZipped || info.Size() <= headBytes {
			room -= info.Size()
		}
		if room < 0 || info.Size() < 0 {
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
	if IsReadLater(name, size) {
		return u.keepForLater(name, size, func() (io.ReadCloser, error) { return folder.Open(name) })
	}
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	if inPlace, can := file.(io.ReaderAt); can && size > headBytes {
		return u.add(File{Name: name, Large: io.NewSectionReader(inPlace, 0, size), InFolder: true}) // it stays open
	}
	defer func() { _ = file.Close() }()
	text, err := readUpTo(file, size)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return u.add(File{Name: name, Text: text, InFolder: true})
}

func (u *unpacker) add(file File) error {
	if err := u.unpack(file); err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	return nil
}

func (u *unpacker) unpack(file File) error {
	if file.Large != nil && file.InFolder && IsReadLater(file.Name, file.Large.Size()) {
		open := func() (io.ReadCloser, error) { return io.NopCloser(file.Bytes()), nil }
		return u.keepForLater(file.Name, file.Large.Size(), open)
	}
	if liesInPlace(file) {
		return u.take(file, len(file.Text))
	}
	if err := refusal(file.Name, file.Head()); err != nil && !file.InFolder {
		return err
	}
	log, err := u.largeLog(file)
	if log != nil {
		u.files = append(u.files, File{Name: file.Name, Large: log, InFolder: file.InFolder})
		return u.bear(file.Name, err)
	}
	if err = u.bear(file.Name, err); err != nil {
		return err
	}
	if file, err = file.Held(); err != nil {
		return err
	}
	data, err := decompress(file.Text, u.room)
	switch err := u.bear(file.Name, err); {
	case err != nil:
		return err
	case !file.InFolder && isZip(data):
		return u.zip(data)
	case !file.InFolder && isTar(data):
		return u.tar(file.Name, data)
	}
	return u.keep(file, data)
}

// bear notes that a file is cut off, and returns any other error.
func (u *unpacker) bear(name string, err error) error {
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	u.cutOff = fmt.Errorf("the file %s is cut off: %w", name, err)
	return nil
}

func (u *unpacker) keep(file File, data string) (err error) {
	if file.Text = data; !liesInPlace(file) {
		file.Text, err = decode(data)
	}
	return cmp.Or(u.take(file, len(data)), err)
}

// take adds a file of which some bytes are held.
func (u *unpacker) take(file File, held int) error {
	u.room -= held
	if u.room < 0 {
		return errTooLarge
	}
	if len(u.files) == maxFiles {
		return fmt.Errorf("the dump has more than %d files, which is the limit", maxFiles)
	}
	u.files = append(u.files, file)
	return nil
}
