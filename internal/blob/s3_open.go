package blob

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// requestAttempts is low because callers wait out an outage themselves.
const requestAttempts = 3

// openBucket reads s3://bucket[/prefix][?endpoint=URL&region=NAME&credentials=role].
func openBucket(location *url.URL) (Store, error) {
	if err := s3utils.CheckValidBucketNameStrict(location.Host); err != nil {
		return nil, fmt.Errorf("bucket %q: %w; %s", location.Host, err, urlExamples)
	}
	query := location.Query()
	for name := range query {
		if name != "endpoint" && name != "region" && name != "credentials" {
			return nil, fmt.Errorf("parameter %q is not known; there are endpoint, region and credentials", name)
		}
	}
	endpoint, err := url.Parse(cmp.Or(query.Get("endpoint"),
		os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("the endpoint must be a URL without a path, such as http://127.0.0.1:9000")
	}
	creds, err := findCredentials(query.Get("credentials"))
	if err != nil {
		return nil, err
	}
	region := cmp.Or(query.Get("region"), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: creds, Secure: endpoint.Scheme == "https", Region: region, MaxRetries: requestAttempts,
	})
	if err != nil {
		return nil, err
	}
	b := &bucket{core: core, name: location.Host, region: region}
	if root := strings.Trim(location.Path, "/"); root != "" {
		b.root = root + "/"
	}
	return b, nil
}

// findCredentials asks for the machine's role only when told to, so that a
// forgotten key is an error at once and not a call to a metadata address.
func findCredentials(origin string) (*credentials.Credentials, error) {
	switch origin {
	case "role":
		return credentials.NewIAM(""), nil
	case "":
		creds := credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}})
		if value, err := creds.GetWithContext(nil); err != nil || value.AccessKeyID == "" || value.SecretAccessKey == "" {
			return nil, errors.New("there are no S3 credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
				"or add credentials=role to the URL for the role of the instance or pod")
		}
		return creds, nil
	}
	return nil, errors.New(`parameter credentials can only be "role"`)
}
