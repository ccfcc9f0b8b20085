.PHONY: run test lint

run:
	go run ./cmd/passlens serve

test:
	go test ./...

lint: node_modules
	golangci-lint run ./...
	GOOS=js GOARCH=wasm golangci-lint run ./wasm/... ./web/ui/...
	npm run check

node_modules: package-lock.json
	npm ci
	touch node_modules
