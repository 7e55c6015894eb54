package urlcheck

import "testing"

func TestUnencodedPasswordsAreFound(t *testing.T) {
	for _, password := range []string{"p@ss/w#rd", "12/ab", "/ab", "p@ss/w", "p@s:1/w?d", "12/a?b", "p@s?s", "1/a?b&c", "a:b/c", "p@s#s", "1/%"} {
		for _, user := range []string{"etl", "etl@server"} {
			for _, after := range []string{"", ":5432/sales?user=a@b"} {
				for _, syntax := range []Syntax{Postgres, SQLServer, Web} {
					if address := "x://" + user + ":" + password + "@db" + after; !Ambiguous(address, syntax) {
						t.Errorf("syntax %d lets %s pass", syntax, address)
					}
				}
			}
		}
	}
}

func TestAmbiguous(t *testing.T) {
	for _, c := range []struct {
		syntax  Syntax
		address string
		want    bool
	}{
		{Postgres, "postgres://etl:p@ss@db/sales", true},
		{Postgres, "postgres://etl:12/a?b=c@db", true},
		{Postgres, "postgres://ana.lee:12/a@db", true},
		{Postgres, "postgres://db?sslmode=require&password=p@ss", true},
		{Postgres, "postgres://etl:p?s#s:1@db/sales", false},
		{Postgres, "postgres://etl%40server:p%40ss@db/sales", false},
		{Postgres, "postgres://db:5432/sales?user=etl@server&password=p@ss/w#rd", false},
		{Postgres, "postgres://etl:pw@a:1,b:2/sales?application_name=etl@night", false},
		{Postgres, "postgres://etl@db/sales@2026", false},
		{Postgres, "postgres://[::1]:5432/sales@2026", false},
		{Postgres, "postgres:///sales?host=/run/a@b", false},
		{Postgres, "host=db password=a://b:c/d@e", false},
		{SQLServer, "sqlserver://etl:12#ab@db", true},
		{SQLServer, "sqlserver://etl:12?a=b@db?database=sales", true},
		{SQLServer, "sqlserver://etl@server:p@ss@db:1433/instance?database=sales", false},
		{SQLServer, "sqlserver://db:1433?user+id=etl@server&password=p@ss&app%20name=a@b", false},
		{Web, "https://hooks.example:443/webhook/a@b/c", false},
		{Web, "http://me:pw@relay:9000/hook?to=ops@example.test", false},
		{Web, "abfss://landing@acme.dfs.core.windows.net/a:b/ana@acme", false},
	} {
		if got := Ambiguous(c.address, c.syntax); got != c.want {
			t.Errorf("%s: got %v", c.address, got)
		}
	}
}
