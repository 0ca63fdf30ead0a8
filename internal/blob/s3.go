package blob

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
)

type bucket struct {
	core   *minio.Core
	name   string
	region string
	// root is empty, or ends in a slash.
	root string
}

func hasCode(err error, codes ...string) bool {
	return slices.Contains(codes, minio.ToErrorResponse(err).Code)
}

// isNotFound includes a missing bucket, since the first Put creates it.
func isNotFound(err error) bool { return hasCode(err, minio.NoSuchKey, minio.NoSuchBucket) }

func (b *bucket) Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	size, err := b.Size(ctx, key)
	if err != nil {
		return nil, err
	}
	if length, err = rangeLength(key, size, offset, length); err != nil {
		return nil, err
	}
	if length == 0 {
		return http.NoBody, nil
	}
	var options minio.GetObjectOptions
	if err := options.SetRange(offset, offset+length-1); err != nil {
		return nil, err
	}
	body, _, _, err := b.core.GetObject(ctx, b.name, b.root+key, options)
	if isNotFound(err) {
		return nil, notFound(key)
	}
	if err != nil {
		return nil, storeError(ctx, err)
	}
	return &rangeBody{ReadCloser: body, ctx: ctx, left: length}, nil
}

func (b *bucket) Size(ctx context.Context, key string) (int64, error) {
	if err := checkKey(key); err != nil {
		return 0, err
	}
	info, err := b.core.StatObject(ctx, b.name, b.root+key, minio.StatObjectOptions{})
	if isNotFound(err) {
		return 0, notFound(key)
	}
	return info.Size, storeError(ctx, err)
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	if err := b.core.RemoveObject(ctx, b.name, b.root+key, minio.RemoveObjectOptions{}); !isNotFound(err) {
		return storeError(ctx, err)
	}
	return nil
}

func (b *bucket) DeletePrefix(ctx context.Context, prefix string) error {
	if err := checkKey(prefix); err != nil {
		return err
	}
	keys, err := b.List(ctx, prefix)
	if err != nil || len(keys) == 0 {
		return err
	}
	objects := make([]minio.ObjectInfo, len(keys))
	for i, key := range keys {
		objects[i].Key = b.root + key
	}
	results, err := b.core.RemoveObjectsWithIter(ctx, b.name, slices.Values(objects), minio.RemoveObjectsOptions{})
	if err != nil {
		return storeError(ctx, err)
	}
	for result := range results {
		if result.Err != nil && !isNotFound(result.Err) {
			return storeError(ctx, result.Err)
		}
	}
	return ctx.Err()
}

func (b *bucket) List(ctx context.Context, prefix string) ([]string, error) {
	if prefix != "" {
		if err := checkKey(prefix); err != nil {
			return nil, err
		}
		prefix += "/"
	}
	var keys []string
	for object := range b.core.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.root + prefix, Recursive: true}) {
		if isNotFound(object.Err) {
			return nil, nil
		}
		if object.Err != nil {
			return nil, storeError(ctx, object.Err)
		}
		keys = append(keys, strings.TrimPrefix(object.Key, b.root))
	}
	// A cancelled listing just ends.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	slices.Sort(keys)
	return keys, nil
}

func (b *bucket) create(ctx context.Context) error {
	err := b.core.MakeBucket(ctx, b.name, minio.MakeBucketOptions{Region: b.region})
	if hasCode(err, minio.BucketAlreadyOwnedByYou, minio.BucketAlreadyExists) {
		return nil
	}
	return err
}
