package site

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
)

// The most paths that are taken from the served IR, and the longest.
const maxPaths, maxPathBytes = 20_000, 4096

// namedPaths are those of the files that locations name.
type namedPaths map[string]bool

// addServed reads a file or a folder. If that is cut off or damaged, the paths up to there still count.
func (n namedPaths) addServed(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return read.FolderTexts(os.DirFS(path), n.addText)
	}
	return read.Texts(io.NewSectionReader(file, 0, info.Size()), n.addDocument)
}

// addDocument also looks into a project, whose IR is quoted or encoded.
func (n namedPaths) addDocument(text io.Reader) error {
	const glanceBytes = 256
	input := bufio.NewReader(text)
	head, _ := input.Peek(glanceBytes) // a file may be shorter
	if !bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) || !bytes.Contains(head, []byte(`"passlens-project"`)) {
		return n.addText(input)
	}
	var project struct {
		Text  string
		Files []struct{ Data []byte }
	}
	err := json.NewDecoder(io.LimitReader(input, syntax.MaxBytes)).Decode(&project)
	err = errors.Join(err, n.addText(strings.NewReader(project.Text)))
	for _, file := range project.Files {
		data := io.NewSectionReader(bytes.NewReader(file.Data), 0, int64(len(file.Data)))
		err = errors.Join(err, read.Texts(data, n.addText))
	}
	return err
}

// addText finds each "loc(", wherever the buffer ends.
func (n namedPaths) addText(text io.Reader) error {
	const opening = "loc("
	input := bufio.NewReaderSize(text, 64<<10)
	if head, _ := input.Peek(len(hloStart)); string(head) == hloStart {
		return n.addHLO(input)
	}
	tail := []byte("     ") // the last bytes that were read: one more than the opening has
	for {
		piece, err := input.ReadSlice('(')
		kept := min(len(piece), len(tail))
		copy(tail, tail[kept:])
		copy(tail[len(tail)-kept:], piece[len(piece)-kept:])
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		case string(tail[1:]) == opening && !isOfName(tail[0]):
			n.addLocation(input)
		}
	}
}

const hloStart = "HloModule "

// hloPath matches a row of a table of names, or the file in an instruction's metadata.
var hloPath = regexp.MustCompile(`^\d+ (".*")|[{ ]source_file=("(?:[^"\\]|\\.)*")`)

// addHLO takes the table FileNames, and the files that older metadata names in place.
func (n namedPaths) addHLO(input io.Reader) error {
	lines, inFileNames := bufio.NewScanner(input), false
	lines.Buffer(nil, syntax.MaxBytes)
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		inFileNames = inFileNames && len(line) > 0 || string(line) == "FileNames"
		if !inFileNames && !bytes.Contains(line, []byte("source_file=")) {
			continue
		}
		if found := hloPath.FindSubmatch(line); found != nil && len(found[0]) < maxPathBytes && len(n) < maxPaths {
			n[xla.Unquote(string(found[1])+string(found[2]))] = true
		}
	}
	return lines.Err()
}

func isOfName(c byte) bool {
	return unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || strings.IndexByte(`_.@%#"`, c) >= 0
}

// addLocation reads to the end of a location, or of its line. A string is a path if a line's number follows it.
func (n namedPaths) addLocation(input *bufio.Reader) {
	for depth := 1; depth > 0; {
		c, err := input.ReadByte()
		switch {
		case err != nil || c == '\n':
			return
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == '"':
			literal, isClosed := readString(input)
			if !isClosed {
				return
			}
			next, _ := input.Peek(2) // the text may end here
			isPath := len(next) == 2 && next[0] == ':' && unicode.IsDigit(rune(next[1]))
			if isPath && len(literal) < maxPathBytes && len(n) < maxPaths {
				path, _ := ir.Unescape(string(literal)) // the page tells of a literal that is not valid
				n[path] = true
			}
		}
	}
}

// readString keeps no more than a path can have.
func readString(input *bufio.Reader) (literal []byte, isClosed bool) {
	literal = make([]byte, 0, 128)
	for isEscaped := false; ; {
		c, err := input.ReadByte()
		if err != nil || c == '\n' || c == '"' && !isEscaped {
			return literal, c == '"'
		}
		isEscaped = c == '\\' && !isEscaped
		if len(literal) < maxPathBytes {
			literal = append(literal, c)
		}
	}
}
