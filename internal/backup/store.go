package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"filippo.io/age"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
)

// Store is the folder of one cluster in a bucket.
type Store struct {
	Location
	bucket *blob.Bucket
	// limiter is nil without a limit, and identity without encryption.
	limiter  *rate.Limiter
	identity *age.X25519Identity
}

// Open uses whichever of gocloud's drivers the program has linked.
func Open(ctx context.Context, l Location) (*Store, error) {
	bucket, err := blob.OpenBucket(ctx, l.BucketURL())
	if err != nil {
		return nil, fmt.Errorf("opening the bucket: %w", err)
	}
	return &Store{Location: l, bucket: bucket}, nil
}

// Close ends the connections.
func (s *Store) Close() { _ = s.bucket.Close() }

// Blob is for what only one provider can do.
func (s *Store) Blob() *blob.Bucket { return s.bucket }

// UseKey reads a file that age-keygen has written. Its errors do not quote that.
func (s *Store) UseKey(file string) error {
	text, err := os.Open(file)
	if err != nil {
		return fmt.Errorf("reading the encryption key: %w", err)
	}
	defer text.Close()
	identities, err := age.ParseIdentities(text)
	if err == nil && len(identities) == 1 {
		s.identity, _ = identities[0].(*age.X25519Identity)
	}
	if s.identity == nil {
		return errors.New("the encryption key is not one line that begins with AGE-SECRET-KEY-1: make it with age-keygen")
	}
	return nil
}

func (s *Store) recipient() string {
	if s.identity == nil {
		return ""
	}
	return s.identity.Recipient().String()
}

// Path is where a file lies in the bucket.
func (s *Store) Path(f File) string { return path.Join(f.Root, s.Folder, f.Key) }

// explain says what a provider's error means for the user.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	said := func(codes ...string) bool {
		return slices.ContainsFunc(codes, func(code string) bool { return strings.Contains(err.Error(), code) })
	}
	switch {
	case said("NoSuchBucket", "ContainerNotFound", "bucket doesn't exist"):
		return fmt.Errorf("there is no bucket %s: create it, or mend the URL", s.Bucket)
	case gcerrors.Code(err) == gcerrors.PermissionDenied, said("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "AuthenticationFailed"):
		return fmt.Errorf("the bucket %s refused the credentials: %w", s.Bucket, err)
	case said("failed to refresh cached credentials", "could not find default credentials"):
		return fmt.Errorf("there are no credentials for the bucket %s: %w", s.Bucket, err)
	default:
		return err
	}
}

// Objects lists, by their keys, the sizes of all that lies below a folder of the cluster's.
func (s *Store) Objects(ctx context.Context, root, below string) (map[string]int64, error) {
	sizes, top := map[string]int64{}, asPrefix(path.Join(root, s.Folder))
	err := s.list(ctx, asPrefix(path.Join(top, below)), "", func(object *blob.ListObject) {
		sizes[strings.TrimPrefix(object.Key, top)] = object.Size
	})
	return sizes, err
}

func asPrefix(folder string) string { return strings.TrimPrefix(folder+"/", "/") }

func (s *Store) list(ctx context.Context, prefix, delimiter string, visit func(*blob.ListObject)) error {
	for objects := s.bucket.List(&blob.ListOptions{Prefix: prefix, Delimiter: delimiter}); ; {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return s.explain(err)
		}
		visit(object)
	}
}

const deletionsAtOnce = 16

// Delete is content with objects that are gone already.
func (s *Store) Delete(ctx context.Context, root string, keys ...string) error {
	deleting, ctx := errgroup.WithContext(ctx)
	deleting.SetLimit(deletionsAtOnce)
	for _, key := range keys {
		deleting.Go(func() error {
			if err := s.bucket.Delete(ctx, s.Path(File{Root: root, Key: key})); gcerrors.Code(err) != gcerrors.NotFound {
				return s.explain(err)
			}
			return nil
		})
	}
	return deleting.Wait()
}

// ErrMissing is wrapped by the error for an object that is not there.
var ErrMissing = errors.New("is missing")

func (s *Store) open(ctx context.Context, f File) (*blob.Reader, error) {
	reader, err := s.bucket.NewReader(ctx, s.Path(f), nil)
	if err = s.explain(err); gcerrors.Code(err) == gcerrors.NotFound {
		return nil, fmt.Errorf("%s %w", s.Path(f), ErrMissing)
	}
	return reader, err
}
