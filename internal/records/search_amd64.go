//go:build !purego

package records

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// findMarks is findMarksPortable, but may overwrite the rest of after[:len(text)].
func findMarks(after []uint32, text []byte, delimiter, quote byte) int {
	if hasAVX2 && len(after) >= len(text) {
		return findMarksAVX2(after, text, delimiter, quote)
	}
	return findMarksPortable(after, text, delimiter, quote)
}

func asciiPrefix(text []byte) int {
	n := 0
	if hasAVX2 {
		if n = asciiPrefixAVX2(text); n < len(text)&^(markBytes-1) {
			return n
		}
	}
	return n + asciiPrefixPortable(text[n:])
}

// asciiPrefixAVX2 looks only at whole steps of markBytes.
//
//go:noescape
func asciiPrefixAVX2(text []byte) int

//go:noescape
func findMarksAVX2(after []uint32, text []byte, delimiter, quote byte) int
