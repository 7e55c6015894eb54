package plan

import "testing"

func TestDateIn(t *testing.T) {
	for path, want := range map[string][3]int{
		"2026-01-31.csv": {20260131, 20260131, 20260131}, "a_20260131T1015.csv": {20260131, 20260131, 20260131}, "20260102101500123": {20260102, 20260102, 20260102},
		"year=2026/month=1/day=2/p.csv": {20260102, 20260102, 20260102}, "2026/01/sales_2026-01-05.csv": {20260105, 20260105, 20260105},
		"31-01-2026": {20260131, 0}, "01.31.2026": {0, 20260131}, "1_2_2026": {20260201, 20260102}, "s31012026": {20260131, 0},
		"1st March 2026": {20260301, 20260301, 20260301}, "05-SEP-26": {20260905, 20260905, 20260905}, "Sept 5, 2026": {20260905, 20260905, 20260905},
		"Jan_2026": {20260100, 20260100, 20260100}, "2026-Feb": {20260200, 20260200, 20260200}, "03-2026": {20260300, 20260300, 20260300}, "x202604": {20260400, 20260400, 20260400},
		"31-01-26": {20260131, 0, 20310126}, "s310126": {20260131, 0, 20310126}, "Jan26": {20260100, 20260100, 20260100}, "sales_Feb": {20000200, 20000200, 20000200},
		"LOAD00000001.csv": {}, "part-00001.csv": {}, "d10.csv": {}, "2026.csv": {}, "market_2026.csv": {}, "13-13-2026": {}, "": {},
	} {
		if got := dateIn(path).readings; got != want {
			t.Errorf("%q: got %v, want %v", path, got, want)
		}
	}
}

func TestCalendar(t *testing.T) {
	for _, c := range []struct {
		names                    []string
		surelyBefore, mayBeAfter bool
	}{
		{[]string{"2026-01-01", "2026-01-02"}, true, false},
		{[]string{"20260101-0900", "20260101-1000"}, true, false},
		{[]string{"2026-01-01_a", "2026-01-01_b"}, false, false},
		{[]string{"2026-01-01", "load"}, false, false},
		{[]string{"2026-01-05", "2026-01"}, false, false},
		{[]string{"01-02-26", "31-01-26"}, false, true},
		{[]string{"260131", "260201"}, true, false},
		{[]string{"Feb_2026", "Jan_2026"}, false, true},
		{[]string{"01-02-2026", "02-01-2026"}, false, true},
		{[]string{"01-02-2026", "02-01-2026", "02-13-2026"}, true, false},
		{[]string{"01-02-2026", "02-01-2026", "13-02-2026"}, false, true},
	} {
		dates, _ := newCalendar(c.names)
		a, b := c.names[0], c.names[1]
		if dates.surelyBefore(a, b) != c.surelyBefore || dates.mayBeAfter(a, b) != c.mayBeAfter {
			t.Errorf("want %+v", c)
		}
	}
}
