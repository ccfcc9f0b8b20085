//go:build release

package passlens

import "embed"

// Files holds the site that `make dist` has built.
//
//go:embed dist/site
var Files embed.FS
