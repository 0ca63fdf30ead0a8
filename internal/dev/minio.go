package dev

import (
	"context"
	"os"
	"path/filepath"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/taskcenter-go/taskcenter/internal/dev/child"
)

const minioUser = "taskcenter"

// MinIO is a private MinIO server.
type MinIO struct {
	*server
	program string
}

// StartMinIO runs a MinIO on the data in options.Dir.
func StartMinIO(ctx context.Context, options Options) (*MinIO, error) {
	program, err := findMinIO()
	if err != nil {
		return nil, err
	}
	base, err := newServer("MinIO", options)
	if err != nil {
		return nil, err
	}
	m := &MinIO{server: base, program: program}
	m.launch, m.ping = m.launchMinIO, m.pingMinIO
	if err := m.Start(ctx); err != nil {
		return nil, err
	}
	return m, nil
}

// URL is the TASKS_BLOB_URL of a bucket.
func (m *MinIO) URL(bucket string) string { return "s3://" + bucket + "?endpoint=http://" + m.addr }

// Credentials are the values of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
func (m *MinIO) Credentials() (id, secret string) { return minioUser, m.password }

func (m *MinIO) launchMinIO(log *os.File) (*child.Process, error) {
	cmd := command(log, m.program, "server", "--quiet", "--address", m.addr, filepath.Join(m.dir, "data"))
	cmd.Env = []string{
		"HOME=" + m.dir, "PATH=" + os.Getenv("PATH"), "MINIO_ROOT_USER=" + minioUser, "MINIO_ROOT_PASSWORD=" + m.password,
		"MINIO_BROWSER=off", "MINIO_UPDATE=off",
	}
	return child.Start(cmd, m.crashSignal)
}

func (m *MinIO) pingMinIO(ctx context.Context) error {
	transport, err := minio.DefaultTransport(false)
	if err != nil {
		return err
	}
	defer transport.CloseIdleConnections()
	client, err := minio.New(m.addr, &minio.Options{
		Creds: credentials.NewStaticV4(minioUser, m.password, ""), Transport: transport, MaxRetries: 1,
	})
	if err != nil {
		return err
	}
	_, err = client.ListBuckets(ctx)
	return err
}
