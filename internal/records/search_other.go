//go:build !amd64 || purego

package records

func asciiPrefix(text []byte) int { return asciiPrefixPortable(text) }

func findMarks(after []uint32, text []byte, delimiter, quote byte) int {
	return findMarksPortable(after, text, delimiter, quote)
}
