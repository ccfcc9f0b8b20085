package xla

import (
	"cmp"
	"encoding/base64"
	"errors"
	"regexp"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// mosaicKernel is the program of a Pallas call for a TPU.
var mosaicKernel = &opspec.Holder{Attr: "backend_config", When: callsMosaic, Unwrap: mosaicBody}

func callsMosaic(attrs ir.Attrs) bool {
	target := cmp.Or(attrs.Get("call_target_name"), attrs.Get("custom_call_target"))
	return strings.Trim(target.Str(), `"`) == "tpu_custom_call"
}

// bodyKey starts a field of the configuration, which is JSON. HLO may have that within a string.
var bodyKey = regexp.MustCompile(`"body\\?"\s*:\s*\\?"`)

func mosaicBody(config string) (string, error) {
	key := bodyKey.FindStringIndex(config)
	if key == nil {
		return "", errors.New("its backend_config has no body")
	}
	encoded, _, _ := strings.Cut(config[key[1]:], `"`)
	body, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(encoded, `\`, ""))
	return string(body), err
}
