# Starts a Redis and a PostgreSQL of the caller's own on loopback, for waittest/clienttest.
# They are installed from Debian if they are missing. Needs apt_install from tools.sh.
# Where the system starts services, the packages also start servers on the usual ports, which are left alone.

servers= redis_pid=

# as_postgres runs a program of PostgreSQL, which refuses to be root.
as_postgres() {
	local user=()
	((EUID != 0)) || user=(runuser -u postgres --)
	(cd / && "${user[@]}" "$postgres_bin/$1" "${@:2}")
}

# free_port prints a port that the system has just found free.
free_port() {
	node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close() })'
}

# start_servers exports the servers' addresses.
start_servers() {
	servers=$(mktemp -d -p /tmp) # TMPDIR may be closed to the user postgres
	start_redis
	start_postgres
}

start_redis() {
	command -v redis-server >/dev/null || apt_install redis-server
	local port
	port=$(free_port)
	redis-server --bind 127.0.0.1 --port "$port" --dir "$servers" --save '' >"$servers/redis.log" &
	redis_pid=$!
	export WAITBENCH_REDIS=redis://127.0.0.1:$port
	for _ in {1..100}; do
		if grep -qs 'Ready to accept' "$servers/redis.log"; then
			return
		fi
		sleep 0.1
	done
	cat "$servers/redis.log" >&2
	return 1
}

start_postgres() {
	compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || apt_install postgresql
	postgres_bin=$(dirname "$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)")
	local port password data=$servers/postgres
	port=$(free_port)
	password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
	echo "$password" >"$servers/password"
	((EUID != 0)) || chown postgres "$servers" "$servers/password"
	as_postgres initdb -D "$data" -U postgres -A scram-sha-256 --pwfile "$servers/password" \
		--no-locale -E UTF8 --no-sync >/dev/null
	as_postgres pg_ctl start -D "$data" -l "$data/log" -s -o "-h 127.0.0.1 -p $port -k '' -F" || {
		cat "$data/log" >&2
		return 1
	}
	export WAITBENCH_POSTGRES="postgres://postgres:$password@127.0.0.1:$port/postgres?sslmode=disable"
}

# stop_servers stops whatever start_servers got to start.
stop_servers() {
	[ -n "$servers" ] || return 0
	if [ -n "$redis_pid" ]; then
		kill "$redis_pid" && wait "$redis_pid" || true
	fi
	if [ -f "$servers/postgres/postmaster.pid" ]; then
		as_postgres pg_ctl stop -D "$servers/postgres" -m immediate -s || true
	fi
	rm -rf "$servers"
}
