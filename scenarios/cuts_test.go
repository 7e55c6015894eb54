package scenarios

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// wire is a proxy that cuts one connection after a chosen packet, counted in both directions.
type wire struct {
	server string
	// secure makes the proxy speak TLS to a PostgreSQL client, and cut with a reset.
	secure *tls.Config
	// left counts down to the cut.
	left atomic.Int64
}

// listen returns the database's URL by way of the proxy.
func (w *wire) listen(t *testing.T, database string) string {
	address, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	w.server, address.Host = address.Host, listener.Addr().String()
	if query := address.Query(); w.secure != nil {
		query.Set("sslmode", "require")
		address.RawQuery = query.Encode()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go w.relay(t, &countedConn{Conn: client, wire: w})
		}
	}()
	return address.String()
}

func (w *wire) relay(t *testing.T, client net.Conn) {
	defer client.Close()
	if w.secure != nil {
		// The client asks for TLS in eight bytes. If that is cut, the handshake fails too.
		_, _ = io.ReadFull(client, make([]byte, 8))
		_, _ = client.Write([]byte("S"))
		client = tls.Server(client, w.secure)
	}
	server, err := new(net.Dialer).DialContext(t.Context(), "tcp", w.server)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.(*net.TCPConn).CloseWrite() // The server still acts on what it got.
	}()
	_, _ = io.Copy(client, server)
	server.Close()
}

type countedConn struct {
	net.Conn
	wire *wire
}

func (c *countedConn) Read(p []byte) (int, error)  { return c.count(c.Conn.Read(p)) }
func (c *countedConn) Write(p []byte) (int, error) { return c.count(c.Conn.Write(p)) }

func (c *countedConn) count(n int, err error) (int, error) {
	if n > 0 && c.wire.left.Add(-1) == 0 {
		if c.wire.secure != nil {
			_ = c.Conn.(*net.TCPConn).SetLinger(0)
		}
		c.Close()
	}
	return n, err
}

// Each round delivers a new file, a correction and a reject, and loses the connection at another packet.
func TestCutAfterEveryPacket(t *testing.T) {
	t.Parallel()
	withCertificate := httptest.NewTLSServer(nil)
	withCertificate.Close()
	for name, c := range map[string]struct {
		dialect schema.Target
		secure  *tls.Config
	}{
		"postgres":     {schema.Postgres, nil},
		"postgres_tls": {schema.Postgres, &tls.Config{Certificates: withCertificate.TLS.Certificates}},
		"sqlserver":    {schema.SQLServer, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t, c.dialect)
			// The lanes wait out their back-offs side by side, which t.Parallel would limit to one a core.
			const lanes = 6
			var group sync.WaitGroup
			var cuts atomic.Int64
			for lane := 1; lane <= lanes; lane++ {
				f := newFeed(t, db, "rewrites: replace, "+idV).inScratch().put("0.csv", "id,v 0,start 1000,start").run("")
				group.Go(func() {
					t.Run(fmt.Sprint(lane), func(t *testing.T) {
						f.t = t
						cuts.Add(cutInTurn(f, db, &wire{secure: c.secure}, lane, lanes))
					})
				})
			}
			group.Wait()
			if t.Logf("%d cuts", cuts.Load()); cuts.Load() < 40 {
				t.Error("a run has more packets than that")
			}
		})
	}
}

// cutInTurn cuts at every stride-th packet, until a run ends before its cut.
func cutInTurn(f *feed, db *database, w *wire, first, stride int) (cuts int64) {
	proxied, delivered := storeAt(w.listen(f.t, db.url)), ""
	for packet := first; ; packet += stride {
		f.put("0.csv", fmt.Sprintf("id,v 0,r%d %d,r x,bad", packet, 1000+packet)).put(fmt.Sprintf("%d.csv", packet), fmt.Sprintf("id,v %d,new", packet))
		w.left.Store(int64(packet))
		f.Store = proxied
		results, err := f.Run(f.t.Context(), load.Options{})
		if f.Store = db; err != nil {
			f.t.Fatalf("cut after packet %d: %v", packet, err)
		}
		f.expect(results[0], "inserted=2 updated=1 deleted=1 rows_rejected=1 files_read=2 files_held=0")
		delivered += fmt.Sprintf(" %d,new", packet)
		f.table(fmt.Sprintf("0,r%d%s %d,r", packet, delivered, 1000+packet))
		if w.left.Load() > 0 {
			f.expect(f.status(), "rejects=1")
			f.idle()
			return cuts
		}
		cuts++
	}
}
