package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// partSize is all that an upload holds in memory. With S3's 10,000 parts it
	// allows an object of 68 GiB.
	partSize     = 7 << 20
	abortTimeout = 5 * time.Second
)

// Put splits the body into parts itself. minio-go's own streaming takes a body's
// io.ErrUnexpectedEOF for its end, and cannot send a part twice.
func (b *bucket) Put(ctx context.Context, key string, r io.Reader, size int64) (int64, error) {
	if err := checkKey(key); err != nil {
		return 0, err
	}
	body := &putBody{ctx: ctx, body: r, size: size}
	return body.outcome(b.write(ctx, b.root+key, body))
}

func (b *bucket) write(ctx context.Context, object string, body io.Reader) error {
	var part part
	if err := part.fill(body); err != nil {
		return err
	}
	if part.last() {
		return b.creatingBucket(ctx, func() error {
			_, err := b.core.PutObject(ctx, b.name, object, part.reader(), part.size(), "", part.checksum(),
				minio.PutObjectOptions{DisableContentSha256: true})
			return err
		})
	}
	var upload string
	err := b.creatingBucket(ctx, func() (err error) {
		upload, err = b.core.NewMultipartUpload(ctx, b.name, object, minio.PutObjectOptions{})
		return err
	})
	if err != nil {
		return err
	}
	if err = b.writeParts(ctx, object, upload, &part, body); err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
		defer cancel()
		// If this fails, the parts stay invisible until the store expires them.
		_ = b.core.AbortMultipartUpload(ctx, b.name, object, upload)
	}
	return err
}

func (b *bucket) writeParts(ctx context.Context, object, upload string, part *part, body io.Reader) error {
	var sent []minio.CompletePart
	for part.size() > 0 {
		number := len(sent) + 1
		stored, err := b.core.PutObjectPart(ctx, b.name, object, upload, number, part.reader(), part.size(),
			minio.PutObjectPartOptions{Sha256Hex: part.checksum(), DisableContentSha256: true})
		if err != nil {
			return err
		}
		sent = append(sent, minio.CompletePart{PartNumber: number, ETag: stored.ETag})
		if part.last() {
			break
		}
		if err := part.fill(body); err != nil {
			return err
		}
	}
	_, err := b.core.CompleteMultipartUpload(ctx, b.name, object, upload, sent, minio.PutObjectOptions{})
	return err
}

// creatingBucket makes the request again after creating a missing bucket.
func (b *bucket) creatingBucket(ctx context.Context, request func() error) error {
	if err := request(); !hasCode(err, minio.NoSuchBucket) {
		return err
	}
	if err := b.create(ctx); err != nil {
		return err
	}
	return request()
}

// part is one buffer, which grows only as far as the object needs.
type part struct{ buffer bytes.Buffer }

func (p *part) fill(body io.Reader) error {
	p.buffer.Reset()
	_, err := p.buffer.ReadFrom(io.LimitReader(body, partSize))
	return err
}

func (p *part) size() int64       { return int64(p.buffer.Len()) }
func (p *part) last() bool        { return p.size() < partSize }
func (p *part) reader() io.Reader { return bytes.NewReader(p.buffer.Bytes()) }

func (p *part) checksum() string {
	sum := sha256.Sum256(p.buffer.Bytes())
	return hex.EncodeToString(sum[:])
}
