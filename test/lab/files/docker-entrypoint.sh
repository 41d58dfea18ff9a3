#!/bin/sh
# Keeps the contract of the official Redis and Valkey images' entry points.
set -e

# Options or a configuration file alone are meant for the server.
case ${1:-} in
-* | *.conf) set -- FLAVOR-server "$@" ;;
esac

# The server never runs as root: it is given its folder, and started as its own user.
if [ "${1:-}" = FLAVOR-server ] && [ "$(id -u)" = 0 ]; then
  find . ! -user FLAVOR -exec chown FLAVOR {} +
  exec start-stop-daemon --start --pidfile /nonexistent --chuid FLAVOR:FLAVOR --startas "$0" -- "$@"
fi

if [ "$(umask)" = 0022 ]; then
  umask 0077
fi
exec "$@"
