package warehouse

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"strings"
	"time"

	"seglift/analysis/event"
	"seglift/table"
	"seglift/table/tablefile"
)

// download keeps a result as a temporary file, so that it is read exactly as one that a person exported.
func (c *Connection) download(ctx context.Context, name, field, statement string) (*tablefile.File, error) {
	reader, writer := io.Pipe()
	queried := make(chan error, 1)
	go func() {
		err := c.query(ctx, field, statement, func(rows *sql.Rows, columns []*sql.ColumnType) error {
			return writeCSV(writer, rows, columns)
		})
		queried <- err
		writer.CloseWithError(err)
	}()
	f, err := tablefile.OpenReader(reader, name, tablefile.Options{Decimal: "point"})
	select {
	case failure := <-queried:
		if failure != nil {
			return nil, failure
		}
	default: // the file gave up first, as past its limit
		reader.Close()
		<-queried
	}
	return f, err
}

func writeCSV(w io.Writer, rows *sql.Rows, columns []*sql.ColumnType) error {
	layoutOf := map[event.TimeKind]string{
		event.Instant: time.RFC3339Nano, event.Local: "2006-01-02T15:04:05.999999", event.Date: time.DateOnly,
	}
	header, layouts := make([]string, len(columns)), make([]string, len(columns))
	cells, targets := make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		kind, _ := timeKindOf(strings.ToUpper(column.DatabaseTypeName()))
		header[i], layouts[i], targets[i] = column.Name(), layoutOf[kind], &cells[i]
	}
	stopped := &firstFailure{Writer: w}
	out := table.NewWriter(stopped, header...)
	for stopped.err == nil && rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, cell := range cells {
			switch cell := cell.(type) {
			case nil:
				out.Text("")
			case string:
				out.Text(cell)
			case int64:
				out.Int(int(cell))
			case float64:
				out.Number(cell)
			case time.Time:
				out.Text(cell.Format(layouts[i]))
			case []byte:
				out.Text(string(cell))
			default:
				out.Text(fmt.Sprint(cell))
			}
		}
		out.EndRow()
	}
	return out.Flush()
}

// firstFailure lets a long download stop as soon as nobody reads it.
type firstFailure struct {
	io.Writer
	err error
}

func (f *firstFailure) Write(p []byte) (n int, err error) {
	n, f.err = f.Writer.Write(p)
	return n, f.err
}
