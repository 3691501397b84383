# Follows each way in docs/install.md to get waitbench, in the scratch directory $1.
set -euo pipefail
repository=$PWD module=$(go list -m)
cd "$1"

# The main job, away from the checkout and with nothing on PATH.
check_binary() {
	PATH= "$1" -version
	PATH= "$1" run -bench EachItem -count 3 | grep '^Claims: [1-9][0-9]* held, 0 failed$'
}

git clone -q "file://$repository" waitbench
GOBIN=$PWD/installed go install -C waitbench ./cmd/report
check_binary installed/report

archive=$(DIST=dist waitbench/scripts/release "$(go env GOOS)/$(go env GOARCH)")
tar -xzf "$archive"
check_binary "$(basename "$archive" .tar.gz)/report"

mkdir user
cd user
go mod init example.com/user
cat >user_test.go <<GO
package user

import (
	"testing"
	"time"

	"$module/loop"
	"$module/waittest"
)

func TestBoth(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		if err := loop.Run(e.Context(), func(t *loop.Task) error {
			_, err := loop.All(t.Loop, t.Sleep(time.Second), t.Sleep(time.Second)).Await(t)
			return err
		}); err != nil {
			t.Error(err)
		}
	})
	if r.Elapsed != time.Second {
		t.Errorf("took %v", r.Elapsed)
	}
}
GO
go mod edit -require "$module@v0.0.0" -replace "$module=../waitbench"
go mod tidy
go test .
if go list -deps -test -f '{{with .Module}}{{.Path}}{{end}}' . | grep -Ev "^($module|example.com/user|golang.org/x/.*)$"; then
	echo 'loop and waittest must import no third party but golang.org/x' >&2
	exit 1
fi
