package records

import (
	"io"
	"strings"
	"testing"
)

func TestExpansionCountsOnlyBeyondBothLimits(t *testing.T) {
	for _, c := range []struct {
		packed, unpacked uint64
		refused          bool
	}{
		{1, 256 << 20, false},
		{1, 256<<20 + 1, true},
		{10 << 20, 5000 << 20, false},
		{10 << 20, 5001 << 20, true},
	} {
		if err := checkExpansion("zip", c.packed, c.unpacked, maxZipRatio); (err != nil) != c.refused {
			t.Errorf("%d bytes to %d: %v", c.packed, c.unpacked, err)
		}
	}
}

func TestAZstdBombStopsAtTheLimit(t *testing.T) {
	// Each block of four bytes stands for 128 KiB of line ends, which makes 12 GiB.
	frames, err := newZstdFrames(strings.NewReader("\x28\xb5\x2f\xfd\x00\x38" + strings.Repeat("\x02\x00\x10\n", 100_000)))
	if err != nil {
		t.Fatal(err)
	}
	n, err := io.Copy(io.Discard, frames)
	if n > freeExpansion+1<<20 || err == nil || !strings.Contains(err.Error(), "more than 256 MiB and more than 5000 times") {
		t.Errorf("read %d bytes, and %v", n, err)
	}
}
