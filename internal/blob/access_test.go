package blob_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/checks"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestTheManualsIAMPolicyIsEnoughAndEachActionIsChecked(t *testing.T) {
	bucketURL := testenv.S3(t)
	if testenv.S3IsInProcess() || os.Getenv("TASKS_TEST_S3_ENDPOINT") != "" {
		t.Skip("policies need MinIO")
	}
	location, err := url.Parse(bucketURL)
	must(t, err)
	id, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")
	under := func(policy string) blob.Store {
		role, err := credentials.NewSTSAssumeRole(location.Query().Get("endpoint"), credentials.STSAssumeRoleOptions{AccessKey: id, SecretKey: secret, Policy: policy})
		must(t, err)
		keys, err := role.GetWithContext(nil)
		must(t, err)
		t.Setenv("AWS_ACCESS_KEY_ID", keys.AccessKeyID)
		t.Setenv("AWS_SECRET_ACCESS_KEY", keys.SecretAccessKey)
		t.Setenv("AWS_SESSION_TOKEN", keys.SessionToken)
		return open(t, bucketURL+"&region=us-east-1")
	}
	policy := strings.ReplaceAll(testenv.Recipe(t, "IAM policy"), "BUCKET", location.Host)

	store := under(policy)
	must(t, checks.Blob(store).Run(t.Context()))
	const twoParts = 8 << 20
	_, err = store.Put(t.Context(), "a/large", noise(twoParts), -1)
	must(t, err)
	must(t, store.DeletePrefix(t.Context(), "a"))
	if _, err := store.Size(t.Context(), "a/large"); !errors.Is(err, blob.ErrNotFound) {
		t.Errorf("a deleted object gave %v", err)
	}
	wantKeys(t, store, "")

	for _, action := range []string{"s3:PutObject", "s3:GetObject", "s3:DeleteObject", "s3:ListBucket"} {
		other := map[bool]string{false: "s3:GetObjectTagging", true: "s3:GetBucketTagging"}[action == "s3:ListBucket"]
		err := checks.Blob(under(strings.Replace(policy, action, other, 1))).Run(t.Context())
		if !errors.Is(err, blob.ErrDenied) || errors.Is(err, blob.ErrUnavailable) {
			t.Errorf("without %s: %v", action, err)
		}
	}
}

func TestNoSpace(t *testing.T) {
	wantNoSpace := func(t *testing.T, blobURL string) {
		_, err := open(t, blobURL).Put(t.Context(), "file", noise(2<<20), -1)
		if !blob.IsNoSpace(err) || !errors.Is(err, blob.ErrUnavailable) {
			t.Errorf("Put gave %v", err)
		}
	}
	t.Run("folder", func(t *testing.T) { wantNoSpace(t, blob.FolderURL(testenv.SmallDisk(t, 1))) })
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	for code, status := range map[string]int{"XMinioStorageFull": 507, "XMinioAdminBucketQuotaExceeded": 400, "QuotaExceeded": 403} {
		t.Run(code, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.WriteHeader(status)
				_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
			}))
			defer server.Close()
			wantNoSpace(t, "s3://files?region=us-east-1&endpoint="+server.URL)
		})
	}
}
