package azureblob

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"

	"github.com/tidemark/tidemark/load"
)

// explain turns the SDK's error into one line with the place and the cure. A
// refusal's own text is left out: it can quote the signature.
func (f *Folder) explain(action, path string, err error) error {
	refusal, refused := errors.AsType[*azcore.ResponseError](err)
	switch {
	case !refused:
		err = withoutSecrets(err)
	case refusal.StatusCode == http.StatusPreconditionFailed && action == "read":
		err = load.ErrChanged
	case action == "read" && bloberror.HasCode(err, bloberror.BlobArchived):
		err = fmt.Errorf("%w: it is in the archive tier; rehydrate it to an online tier, and wait until that is done", load.ErrUnreadable)
	case action == "read" && bloberror.HasCode(err, bloberror.BlobBeingRehydrated):
		err = fmt.Errorf("%w: it is being rehydrated from the archive tier; wait until that is done", load.ErrUnreadable)
	case action == "read" && refusal.StatusCode == http.StatusConflict:
		err = fmt.Errorf("%w: the service will not give out this blob (%s); upload it again as a plain blob", load.ErrUnreadable, refusal.ErrorCode)
	case bloberror.HasCode(err, bloberror.ContainerNotFound):
		err = fmt.Errorf("%w: there is no container %q; check its name, or create it", fs.ErrNotExist, f.at.container)
	case refusal.StatusCode == http.StatusNotFound:
		err = fs.ErrNotExist
	case refusal.StatusCode == http.StatusUnauthorized, refusal.StatusCode == http.StatusForbidden:
		err = fmt.Errorf("%w (%s): check that %s is valid and may %s here, and that the account's firewall admits this machine",
			fs.ErrPermission, refusal.ErrorCode, f.signInMethod, action)
	default:
		err = fmt.Errorf("the service answered %d %s (%s)", refusal.StatusCode, http.StatusText(refusal.StatusCode), refusal.ErrorCode)
	}
	return fmt.Errorf("%s %s%s: %w", action, f, path, err)
}

// status is the HTTP status of a refusal, or 0.
func status(err error) int {
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return refusal.StatusCode
	}
	return 0
}

var signature = regexp.MustCompile(`(?i)\bsig=[^&\s"]*`)

// withoutSecrets drops the request's URL, which net/http puts in its errors.
func withoutSecrets(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if signature.MatchString(err.Error()) {
		return errors.New(signature.ReplaceAllString(err.Error(), "sig=REDACTED"))
	}
	return err
}
