package sdy

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// While a program is HLO, Shardy's attributes travel as text among the frontend attributes, under these keys.
const (
	meshesKey     = "xla.sdy.meshes"
	shardingKey   = "xla.sdy.sharding"
	inKey         = "xla.sdy.in_shardings"
	outKey        = "xla.sdy.out_shardings"
	manualAxesKey = "xla.sdy.manual_axes"
)

const hloFrontendAttr = "frontend_attributes"

// frontend returns the frontend attributes among those of an op.
func frontend(attrs ir.Attrs) ir.Attrs {
	if dict := attrs.Get("mhlo.frontend_attributes"); dict != nil {
		return dict.Entries()
	}
	return entriesIn(attrs.Get(hloFrontendAttr).Str())
}

// entriesIn reads HLO's {a="text",b={more, text}} as strings.
func entriesIn(text string) ir.Attrs {
	if !strings.HasPrefix(text, "{") {
		return nil
	}
	var entries []ir.NamedAttr
	start, depth, isQuoted := 1, 0, false
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case depth == 0 && (c == ',' || c == '}'):
			if key, value, isEntry := strings.Cut(text[start:i], "="); isEntry {
				entries = append(entries, ir.Named(strings.TrimSpace(key), ir.String(unquoted(value))))
			}
			start = i + 1
		}
	}
	return ir.MakeAttrs(entries...)
}

func unquoted(text string) string {
	if text = strings.TrimSpace(text); len(text) > 1 && text[0] == '"' {
		text, _ = ir.Unescape(text[1 : len(text)-1])
	}
	return text
}

// Frontend returns the text of one of an op's frontend attributes, or "".
func Frontend(attrs ir.Attrs, key string) string { return frontend(attrs).Get(key).Str() }
