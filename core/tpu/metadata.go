package tpu

import (
	protos "github.com/passlens/passlens/core/dialect/tpu"
)

// meshOf returns the sizes in a topology attribute.
func meshOf(topology string) (mesh [4]int, known bool) {
	parsed, err := protos.ParseTopology(topology)
	if err != nil {
		return mesh, false
	}
	for axis, size := range parsed.Mesh {
		mesh[axis] = int(size)
	}
	return mesh, true
}

// shardingInField reads the sharding in one field of a message.
func shardingInField(found []protos.Message) sharding {
	if len(found) == 0 {
		return sharding{}
	}
	switch s := (protos.Sharding{Message: found[0]}); s.Kind() {
	case protos.Maximal:
		return sharding{cores: s.Cores()}
	case protos.Tiled:
		return sharding{grid: s.Grid(), cores: s.Cores()}
	}
	return sharding{}
}

// The fields of a device assignment.
const (
	assignmentByCore = 3
	idsByReplica     = 1
)

// readMetadata takes a program's cores and shardings from the attribute of its compile op.
func (p *program) readMetadata(text string) {
	m, _ := protos.ParseMessage(text)
	count := func(n int64) int { return int(min(max(n, 1), maxCores)) }
	p.cluster = &cluster{replicas: count(m.Int(protos.MetadataReplicas)), cores: count(m.Int(protos.MetadataCores))}
	for _, argument := range m.Messages(protos.MetadataArgs) {
		p.arguments = append(p.arguments, shardingInField(argument.Messages(protos.ArgSharding)))
	}
	for _, result := range m.Messages(protos.MetadataResults) {
		p.results = append(p.results, shardingInField(result.Messages(protos.ResultSharding)))
	}
	for _, assignment := range m.Messages(protos.MetadataAssignment) {
		for replica := range p.replicas {
			for _, core := range assignment.Messages(assignmentByCore) {
				if ids := core.Ints(idsByReplica); replica < len(ids) {
					p.ids = append(p.ids, int(ids[replica]))
				}
			}
		}
	}
}
