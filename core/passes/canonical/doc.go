// Package canonical has the patterns of the canonicalize pass, in files by dialect and op family.
package canonical
