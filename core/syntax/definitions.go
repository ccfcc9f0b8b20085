package syntax

import "github.com/passlens/passlens/core/ir"

// definitions finds values by name. MLIR's printer ends nearly every name in a number that counts up, as in %outputs_12.
// A table by that number is read nearly in order, where a hash table of a large program misses the cache each time.
type definitions struct {
	list     []*definition
	byNumber []int32        // places in list, from 1; 0 for none
	others   map[string]int // places in list of the names whose number is taken, far off or missing
}

type definition struct {
	name   string
	values []*ir.Value
}

// numberSlack is how far past the count of definitions a number may lie, which bounds the table.
const numberSlack = 1024

// numberOf returns the number that a name ends in, or -1.
func numberOf(name string) int {
	const mostDigits = 9
	number, unit := 0, 1
	for i := len(name) - 1; i >= max(0, len(name)-mostDigits) && isDigit(name[i]); i-- {
		number += unit * int(name[i]-'0')
		unit *= 10
	}
	if unit == 1 {
		return -1
	}
	return number
}

// slot returns the entry of byNumber for the number that name ends in, or nil.
func (d *definitions) slot(name string) *int32 {
	if number := numberOf(name); number >= 0 && number < len(d.byNumber) {
		return &d.byNumber[number]
	}
	return nil
}

func (d *definitions) find(name string) []*ir.Value {
	if slot := d.slot(name); slot != nil && *slot > 0 && d.list[*slot-1].name == name {
		return d.list[*slot-1].values
	}
	if place, found := d.others[name]; found {
		return d.list[place].values
	}
	return nil
}

func (d *definitions) add(defined *definition) {
	name := defined.name
	d.list = append(withRoom(d.list), defined)
	number := numberOf(name)
	if number >= len(d.byNumber) && number < len(d.list)+numberSlack {
		d.byNumber = append(withRoom(d.byNumber), make([]int32, number+1-len(d.byNumber))...)
	}
	if number >= 0 && number < len(d.byNumber) && d.byNumber[number] == 0 {
		d.byNumber[number] = int32(len(d.list))
		return
	}
	if d.others == nil {
		d.others = map[string]int{}
	}
	d.others[name] = len(d.list) - 1
}

// forgetAfter keeps only the first count definitions, as at the end of a region.
func (d *definitions) forgetAfter(count int) {
	for _, forgotten := range d.list[count:] {
		if slot := d.slot(forgotten.name); slot != nil && int(*slot) > count {
			*slot = 0
		}
		delete(d.others, forgotten.name)
	}
	d.list = d.list[:count]
}
