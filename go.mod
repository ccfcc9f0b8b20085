module github.com/passlens/passlens

go 1.26
