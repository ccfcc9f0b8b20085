package read

import "encoding/binary"

// IsExported reports whether a file is a function that jax.export has serialized.
func IsExported(_, head string) bool {
	_, isExported := ExportedModuleField(head)
	return isExported
}

// ExportedModuleField returns where such a file has the offset of its module. It is a flatbuffer without a mark, so it
// is told by its first table: that follows the list of its fields, and has a small version and a module.
func ExportedModuleField(head string) (offset int64, isExported bool) {
	const versionField, moduleField, newestVersion = 4, 30, 64
	short := func(at int) int {
		if at < 0 || at+2 > len(head) {
			return 0
		}
		return int(binary.LittleEndian.Uint16([]byte(head[at : at+2])))
	}
	table := short(0)
	fields := table - short(table)
	areNear := short(2) == 0 && short(table+2) == 0
	if !areNear || fields < 4 || short(fields) != table-fields || short(fields) <= moduleField {
		return 0, false
	}
	version, module := short(fields+versionField), short(fields+moduleField)
	return int64(table + module), version > 0 && module > 0 && short(table+version) <= newestVersion
}
