#!/bin/sh
# Keeps the contract of the official Cassandra image's entry point.
set -e

# Options alone, or nothing, are meant for the server.
case ${1:--} in
-*) set -- cassandra -f "$@" ;;
esac
[ "$1" = cassandra ] || exec "$@"

# The server never runs as root: it is given its folders, and started as its own user.
if [ "$(id -u)" = 0 ]; then
  chown -R cassandra "$CASSANDRA_CONF" /var/lib/cassandra /var/log/cassandra
  exec start-stop-daemon --start --pidfile /nonexistent --chuid cassandra:cassandra --startas "$0" -- "$@"
fi

# put FILE KEY VALUE changes a key that is there, even as a comment. No value changes nothing.
put() {
  [ "$3" ] || return 0
  edited=$(sed -E "s/^(# )?( *$2 ?[:=]).*/\2 $3/" "$CASSANDRA_CONF/$1")
  printf '%s\n' "$edited" >"$CASSANDRA_CONF/$1"
}

address() {
  [ "$1" != auto ] || set -- "$(ip -4 -o address show scope global | awk -F '[ /]+' 'NR == 1 { print $4 }')"
  echo "$1"
}

listen=$(address "${CASSANDRA_LISTEN_ADDRESS-auto}")
broadcast=$(address "${CASSANDRA_BROADCAST_ADDRESS-$listen}")
put cassandra.yaml listen_address "$listen"
put cassandra.yaml broadcast_address "$broadcast"
put cassandra.yaml rpc_address "${CASSANDRA_RPC_ADDRESS-0.0.0.0}"
put cassandra.yaml broadcast_rpc_address "${CASSANDRA_BROADCAST_RPC_ADDRESS:-$broadcast}"
put cassandra.yaml '- seeds' "\"${CASSANDRA_SEEDS:-$broadcast}\""
put cassandra.yaml cluster_name "$CASSANDRA_CLUSTER_NAME"
put cassandra.yaml endpoint_snitch "$CASSANDRA_ENDPOINT_SNITCH"
put cassandra.yaml num_tokens "$CASSANDRA_NUM_TOKENS"
put cassandra-rackdc.properties dc "$CASSANDRA_DC"
put cassandra-rackdc.properties rack "$CASSANDRA_RACK"
exec "$@"
