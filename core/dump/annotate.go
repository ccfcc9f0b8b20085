package dump

import "github.com/passlens/passlens/core/aside"

// annotate gives each step what the log says of it.
func (d *Dump) annotate(*group) { d.said = make([]*aside.Pass, d.Len()) }
