package cell

import (
	"database/sql/driver"
	"encoding/hex"
	"fmt"

	"github.com/tidemark/tidemark/internal/words"
)

// UUID is a UUID's bytes, in the order in which it is written. It converts to
// and from the types of the usual UUID packages.
type UUID [16]byte

// String returns the UUID in lower case, with hyphens.
func (id UUID) String() string { return string(id.appendText(nil)) }

// MarshalText writes what [UUID.String] returns.
func (id UUID) MarshalText() ([]byte, error) { return id.appendText(nil), nil }

// UnmarshalText reads what a uuid cell may hold.
func (id *UUID) UnmarshalText(text []byte) error {
	parsed, fault := parseUUID(text)
	if fault != none {
		return fmt.Errorf("%s is not a UUID", words.Quote(string(text)))
	}
	*id = parsed
	return nil
}

// Value passes the UUID to database/sql as text, since byte orders differ.
func (id UUID) Value() (driver.Value, error) { return id.String(), nil }

// uuidPairs holds where each byte starts in the hyphenated form.
var uuidPairs = [16]uint8{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34}

// hexValues holds 0xFF for a byte that is not a hexadecimal digit.
var hexValues = func() (values [256]byte) {
	for c := range values {
		values[c] = 0xFF
	}
	for value := range byte(16) {
		values["0123456789abcdef"[value]], values["0123456789ABCDEF"[value]] = value, value
	}
	return values
}()

func parseUUID(text []byte) (id UUID, _ fault) {
	if len(text) == 38 && text[0] == '{' && text[37] == '}' {
		text = text[1:37]
	}
	if len(text) == 32 {
		if _, err := hex.Decode(id[:], text); err == nil {
			return id, none
		}
	}
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return UUID{}, malformed
	}
	var seen byte
	for i, at := range uuidPairs {
		high, low := hexValues[text[at]], hexValues[text[at+1]]
		id[i], seen = high<<4|low, seen|high|low
	}
	if seen > 15 {
		return UUID{}, malformed
	}
	return id, none
}

func (id UUID) appendText(dst []byte) []byte {
	dst = hex.AppendEncode(dst, id[:4])
	for i := 4; i < 10; i += 2 {
		dst = hex.AppendEncode(append(dst, '-'), id[i:i+2])
	}
	return hex.AppendEncode(append(dst, '-'), id[10:])
}
