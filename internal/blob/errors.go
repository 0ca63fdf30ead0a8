package blob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"syscall"

	"github.com/minio/minio-go/v7"
)

var (
	// ErrNotFound says that no object has the key.
	ErrNotFound = errors.New("no such file in the object store")
	// ErrDenied says that the store refuses our credentials or our rights, which
	// waiting does not cure.
	ErrDenied = errors.New("the object store denies access")
	// ErrUnavailable wraps every other failure of the store itself, also in the
	// middle of a read. The same call may work later.
	ErrUnavailable = errors.New("the object store is unavailable")

	errFull = fmt.Errorf("%w, since it has no space", ErrUnavailable)
)

// IsNoSpace reports whether the store, or any local disk, is full or over its quota.
func IsNoSpace(err error) bool {
	return errors.Is(err, errFull) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// storeError classifies a failure of the store. It keeps only the text of the cause,
// since that may be an io.ErrUnexpectedEOF, which many readers take for the end of their input.
func storeError(ctx context.Context, cause error) error {
	if cause == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	kind, response := ErrUnavailable, minio.ToErrorResponse(cause)
	_, fromNetwork := errors.AsType[*net.OpError](cause)
	switch {
	// Ceph reports a quota with status 403, so space comes first.
	case IsNoSpace(cause), response.StatusCode == http.StatusInsufficientStorage, hasCode(cause, "QuotaExceeded", "XMinioAdminBucketQuotaExceeded"):
		kind = errFull
	case response.StatusCode == http.StatusForbidden, response.StatusCode == http.StatusUnauthorized,
		hasCode(cause, "ExpiredToken", "InvalidToken"), !fromNetwork && errors.Is(cause, fs.ErrPermission):
		kind = ErrDenied
	}
	if response.Code != "" {
		return fmt.Errorf("%w: %s: %s", kind, response.Code, cause.Error())
	}
	return fmt.Errorf("%w: %s", kind, cause.Error())
}

func notFound(key string) error { return fmt.Errorf("%w: %s", ErrNotFound, key) }
