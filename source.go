//go:build !release

// Package passlens carries the web app inside the command line: as source, or with the tag "release" as a built site.
package passlens

import "embed"

// Files holds what web/site needs to build the site, so that an installed binary needs no checkout.
//
//go:embed go.mod go.sum package.json package-lock.json .npmrc tsconfig.json index.html assets core layout wasm web
var Files embed.FS
