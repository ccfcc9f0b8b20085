package sim

import "google.golang.org/protobuf/encoding/protowire"

// protoMessage holds the encoded values of each field of a protobuf. What is malformed is left out.
type protoMessage map[protowire.Number][][]byte

func parseProto(data []byte) protoMessage {
	m := protoMessage{}
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		body := data[protowire.SizeTag(number):size]
		if kind == protowire.BytesType {
			body, _ = protowire.ConsumeBytes(body)
		}
		m[number], data = append(m[number], body), data[size:]
	}
	return m
}

func (m protoMessage) ints(field protowire.Number) (values []int64) {
	for _, body := range m[field] {
		for value, size := protowire.ConsumeVarint(body); size > 0; value, size = protowire.ConsumeVarint(body) {
			values, body = append(values, int64(value)), body[size:]
		}
	}
	return values
}

func (m protoMessage) int(field protowire.Number) int { return int(append(m.ints(field), 0)[0]) }

func (m protoMessage) messages(field protowire.Number) (list []protoMessage) {
	for _, body := range m[field] {
		list = append(list, parseProto(body))
	}
	return list
}

func (m protoMessage) message(field protowire.Number) protoMessage {
	return append(m.messages(field), nil)[0]
}

func meshOf(topology string) (mesh [4]int, known bool) {
	sizes := parseProto([]byte(topology)).ints(1)
	for i := range min(len(sizes), len(mesh)) {
		mesh[i] = int(max(sizes[i], 1))
	}
	return mesh, len(sizes) == len(mesh)
}

func shardingOf(m protoMessage) sharding {
	const maximal, tiled = 1, 3
	switch grid, cores := m.ints(3), m.ints(4); m.int(1) {
	case maximal:
		return sharding{cores: cores}
	case tiled:
		for _, size := range m.ints(9) {
			for cores == nil && int64(len(cores)) < min(size, maxCores) {
				cores = append(cores, int64(len(cores)))
			}
		}
		if copies := m.int(6) + len(m.ints(8)); len(grid) >= copies {
			grid = grid[:len(grid)-copies]
		}
		return sharding{grid: grid, cores: cores}
	}
	return sharding{}
}

func (p *program) readMetadata(text string) {
	m := parseProto([]byte(text))
	p.cluster = &cluster{replicas: min(max(m.int(3), 1), maxCores), cores: min(max(m.int(4), 1), maxCores)}
	for _, argument := range m.messages(1) {
		p.arguments = append(p.arguments, shardingOf(argument.message(4)))
	}
	for _, result := range m.messages(2) {
		p.results = append(p.results, shardingOf(result.message(1)))
	}
	byCore := m.message(8).messages(3)
	for replica := range p.replicas {
		for _, core := range byCore {
			if ids := core.ints(1); replica < len(ids) {
				p.ids = append(p.ids, int(ids[replica]))
			}
		}
	}
}
