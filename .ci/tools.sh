# Installs the pinned tools of .ci/run, once, and puts them on PATH.

golangci_lint=v2.15.0 actionlint=v1.7.12 oxlint=1.100.0 bun=1.5.0
newest_go=go1.27.3 # the go command fetches it
tools=${XDG_CACHE_HOME:-$HOME/.cache}/waitbench-ci/$golangci_lint-$actionlint-$oxlint-$bun
mkdir -p "$tools"
export PATH=$tools/bin:$tools/node_modules/.bin:$tools/node/bin:$PATH

apt_install() {
	local sudo=
	((EUID == 0)) || sudo=sudo
	$sudo apt-get update -qq
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

[ -x "$tools/bin/golangci-lint" ] ||
	GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$golangci_lint"
[ -x "$tools/bin/actionlint" ] ||
	GOBIN=$tools/bin go install "github.com/rhysd/actionlint/cmd/actionlint@$actionlint"

if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null; then
	if command -v micromamba >/dev/null; then
		micromamba create -y -q -p "$tools/node" -c conda-forge nodejs=24
	else
		apt_install nodejs npm
	fi
	hash -r
fi
if [ ! -x "$tools/node_modules/.bin/oxlint" ]; then
	echo '{"private": true}' >"$tools/package.json"
	(cd "$tools" && npm install --silent "oxlint@$oxlint" "bun@$bun")
fi

command -v chromium >/dev/null || apt_install chromium
command -v gcc >/dev/null || apt_install gcc libc6-dev # for the race detector
