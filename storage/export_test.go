package storage

import "fmt"

// LimitSize makes a SQLite database behave as on a disk with room for only so many bytes.
func (db *DB) LimitSize(bytes int) error {
	var pageSize int
	if err := db.engine.Writer.Raw("PRAGMA page_size").Scan(&pageSize).Error; err != nil {
		return err
	}
	return db.engine.Writer.Exec(fmt.Sprint("PRAGMA max_page_count = ", bytes/pageSize)).Error
}
