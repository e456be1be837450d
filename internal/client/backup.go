package client

import (
	"context"
	"net/http"
	"time"
)

const backupTimeout = time.Hour

// LeftBackup is a backup that the server has left in its data folder.
type LeftBackup struct {
	File string `json:"file"`
	Keys int    `json:"keys"`
}

// LeaveBackup has a server on the embedded store write a backup.
func (c *Client) LeaveBackup(ctx context.Context) (left LeftBackup, err error) {
	err = c.do(ctx, http.MethodPost, "/local/backup", backupTimeout, nil, &left)
	return left, err
}
