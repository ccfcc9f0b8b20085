.PHONY: run test lint dist test-dist

run:
	go run ./cmd/passlens serve

test: node_modules
	go test -timeout 20m ./...

lint: node_modules
	golangci-lint run ./...
	GOOS=js GOARCH=wasm golangci-lint run --build-tags lean ./wasm/... ./web/ui/... ./core/catalog ./core/read
	npm run check

# The static site, a binary with the site inside, and the command line for WASI.
dist:
	rm -rf dist
	go run ./cmd/passlens build -o dist/site
	CGO_ENABLED=0 go build -tags release -trimpath -ldflags='-s -w' -o dist/ ./cmd/passlens
	GOOS=wasip1 GOARCH=wasm go build -trimpath -ldflags='-s -w' -o dist/passlens.wasm ./cmd/passlens

test-dist: dist
	go test -tags release -count=1 -run Dist ./e2e

node_modules: package-lock.json
	npm ci
	touch node_modules
