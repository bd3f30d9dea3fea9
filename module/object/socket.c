// SPDX-License-Identifier: GPL-2.0
/*
 * Works out which object a socket stands for.
 *
 * The node is not the socket but the channel that it uses, so the two ends of a
 * local connection derive the same identity independently. Over IP, the channel
 * is the pair of addresses and ports. Between unix sockets, it is the receive
 * queue in which the data lands. Over vsock, it is the pair of ports. Any other
 * socket is its own channel.
 *
 * Where the channel differs from one message to the next, a hook that has the
 * message describes it with the helpers here: see hooks/datagram.c and sctp.c.
 */
#include <net/af_unix.h>
#include <net/af_vsock.h>
#include <net/inet_sock.h>
#include <net/tcp_states.h>

#include "opaque_id.h"
#include "socket.h"

#define VSOCK_NAME_ROOM sizeof("4294967295:4294967295")

static __always_inline const struct in6_addr *
bytes_of(const struct provcap_address *address)
{
	return (const struct in6_addr *)address->bytes;
}

static __always_inline u64 host_number(const struct provcap_address *address)
{
	u64 aligned[2];

	if (address->family == AF_INET)
		return (__force u32)bytes_of(address)->s6_addr32[0];
	memcpy(aligned, address->bytes, sizeof(aligned));
	return provcap_opaque_id(aligned, sizeof(aligned));
}

static __always_inline bool is_loopback(const struct provcap_address *address)
{
	if (address->family == AF_INET)
		return ipv4_is_loopback(bytes_of(address)->s6_addr32[0]);
	return ipv6_addr_loopback(bytes_of(address));
}

static __always_inline bool
stays_in_namespace(const struct provcap_socket *socket)
{
	return is_loopback(&socket->local.address) ||
	       is_loopback(&socket->remote.address) ||
	       ipv6_addr_equal(bytes_of(&socket->local.address),
			       bytes_of(&socket->remote.address));
}

/* Whether the two addresses of @socket can only be in one network namespace. */
bool provcap_socket_is_loopback(const struct provcap_socket *socket)
{
	return stays_in_namespace(socket);
}

/*
 * Identify an IP channel by its two ends, with the lower first so that both
 * sides agree. @kind tells apart the protocols that could use the same ends.
 *
 * Each network namespace has its own loopback, so a loopback channel also has
 * the namespace in its identity. Any other channel does not, because it may
 * connect two namespaces.
 */
static __always_inline void identify_inet(struct provcap_object *object,
					  const struct net *net, u32 kind,
					  enum provcap_direction direction)
{
	const struct provcap_socket *socket = &object->socket;
	u64 host = host_number(&socket->local.address);
	u64 other_host = host_number(&socket->remote.address);
	u64 port = socket->local.address.port,
	    other_port = socket->remote.address.port;
	bool loopback = stays_in_namespace(socket);
	bool higher = host > other_host ||
		      (host == other_host && port > other_port);
	bool lower = !higher && (host != other_host || port != other_port);

	object->reverse = direction == PROVCAP_IN ? higher : lower;
	if (higher) {
		swap(host, other_host);
		swap(port, other_port);
	}
	object->node = (struct provcap_node){
		.kind = PROVCAP_NODE_SOCKET,
		.device = loopback ? net->ns.inum : 0,
		.volume = host,
		.number = other_host,
		.generation = (u64)kind << 32 | port << 16 | other_port,
	};
	object->remote = !loopback;
}

void provcap_object_identify_inet(struct provcap_object *object,
				  const struct net *net, u32 kind,
				  enum provcap_direction direction)
{
	identify_inet(object, net, kind, direction);
}

static const char *protocol_of(const struct sock *sk)
{
	if (provcap_sock_is_tcp(sk))
		return "tcp";
	if (provcap_sock_is_udp(sk))
		return "udp";
	if (provcap_sock_is_portless(sk))
		return sk->sk_type == SOCK_RAW ? "raw" : "icmp";
	if (provcap_sock_is_sctp(sk))
		return "sctp";

	switch (sk->sk_family) {
	case AF_UNIX:
		return "unix";
	case AF_VSOCK:
		return "vsock";
	case AF_NETLINK:
		return "netlink";
	case AF_PACKET:
		return "packet";
	default:
		return "other";
	}
}

static __always_inline void begin_socket(struct provcap_object *object,
					 const struct sock *sk,
					 const char *protocol)
{
	struct socket *socket = sk->sk_socket;

	provcap_object_init(object, PROVCAP_OBJECT_SOCKET, NULL);
	object->socket.protocol = protocol;
	object->socket.inode = socket ? SOCK_INODE(socket)->i_ino : 0;
	object->socket.handshake = 0;
	object->socket.local = object->socket.remote =
		(struct provcap_socket_end){};
}

/* Initialize all of @object except its node and the two ends. */
void provcap_object_begin_socket(struct provcap_object *object,
				 const struct sock *sk)
{
	begin_socket(object, sk, protocol_of(sk));
}

/*
 * Leave out of the record an end that is not yet bound or connected. Raw and
 * ICMP sockets have no ports, and use that member for a protocol or an echo id.
 */
static __always_inline void omit_if_unset(struct provcap_address *address,
					  bool portless)
{
	if (portless)
		address->port = 0;
	if (portless ? !memchr_inv(address->bytes, 0, sizeof(address->bytes)) :
		       !address->port)
		address->family = 0;
}

static void take_addresses(struct provcap_socket *socket, const struct sock *sk)
{
	const struct inet_sock *inet = inet_sk(sk);

	if (sk->sk_family == AF_INET6) {
		provcap_address_set_ipv6(&socket->local.address,
					 &sk->sk_v6_rcv_saddr,
					 inet->inet_sport);
		provcap_address_set_ipv6(&socket->remote.address,
					 &sk->sk_v6_daddr, inet->inet_dport);
	} else {
		provcap_address_set_ipv4(&socket->local.address,
					 inet->inet_rcv_saddr,
					 inet->inet_sport);
		provcap_address_set_ipv4(&socket->remote.address,
					 inet->inet_daddr, inet->inet_dport);
	}
	omit_if_unset(&socket->local.address, provcap_sock_is_portless(sk));
	omit_if_unset(&socket->remote.address, provcap_sock_is_portless(sk));
}

static void identify_by_itself(struct provcap_object *object)
{
	object->node = (struct provcap_node){
		.kind = PROVCAP_NODE_SOCKET,
		.number = object->socket.inode,
	};
	object->remote = true;
}

/* Returns false if the socket is not connected, and so has no channel yet. */
static bool identify_tcp(struct provcap_object *object, const struct sock *sk,
			 enum provcap_direction direction)
{
	take_addresses(&object->socket, sk);
	if (!object->socket.remote.address.port) {
		identify_by_itself(object);
		return false;
	}
	provcap_object_identify_inet(object, sock_net(sk), SOCK_STREAM,
				     direction);
	/*
	 * A send can be recorded before the connect that it waits for, so it
	 * must start the new channel itself.
	 */
	object->new_channel = READ_ONCE(sk->sk_state) == TCP_SYN_SENT;
	object->is_stream = !object->new_channel &&
			    sk->sk_protocol == IPPROTO_TCP;
	object->accepted = provcap_tcp_was_accepted(sk);
	return true;
}

/*
 * A vsock end does not fit an IP address and port. It is kept in the bytes of the
 * address, and add_end() records it as a name.
 */
struct vsock_end {
	u32 cid;
	u32 port;
};

static void set_vsock(struct provcap_address *address, struct vsock_end end)
{
	if (end.port == VMADDR_PORT_ANY)
		return;
	address->family = AF_VSOCK;
	memcpy(address->bytes, &end, sizeof(end));
}

/*
 * Returns false if the socket is not connected. Ports are common to all network
 * namespaces. The two ends of a local connection may know this host by different
 * context ids, so those are no part of its identity.
 *
 * Preemption is off, so the module of the transport cannot be freed.
 */
static bool identify_vsock(struct provcap_object *object, const struct sock *sk,
			   enum provcap_direction direction)
{
	const struct vsock_sock *vsock = (const struct vsock_sock *)sk;
	const struct vsock_transport *transport = READ_ONCE(vsock->transport);
	struct vsock_end local = { vsock->local_addr.svm_cid,
				   vsock->local_addr.svm_port };
	struct vsock_end remote = { vsock->remote_addr.svm_cid,
				    vsock->remote_addr.svm_port };
	bool connected = transport && remote.port != VMADDR_PORT_ANY;

	if (connected && local.cid == VMADDR_CID_ANY)
		local.cid = transport->get_local_cid();
	set_vsock(&object->socket.local.address, local);
	if (!connected) {
		identify_by_itself(object);
		return sk->sk_type == SOCK_DGRAM;
	}
	set_vsock(&object->socket.remote.address, remote);

	object->remote = local.cid != remote.cid &&
			 local.cid != VMADDR_CID_LOCAL &&
			 remote.cid != VMADDR_CID_LOCAL;
	object->reverse = (direction == PROVCAP_IN) ==
			  (local.port > remote.port);
	if (!object->remote && local.port > remote.port)
		swap(local.port, remote.port);
	object->node = (struct provcap_node){
		.kind = PROVCAP_NODE_SOCKET,
		.volume = object->remote ? remote.cid : VMADDR_CID_LOCAL,
		.number = (u64)local.port << 32 | remote.port,
		.generation = AF_VSOCK,
	};
	return true;
}

/*
 * The name of a unix socket, or NULL. Once set, a name lasts as long as its
 * socket.
 */
static const struct unix_address *name_of(struct sock *sk)
{
	/* Pairs with the release in the kernel's __unix_set_addr_hash(). */
	return sk ? smp_load_acquire(&unix_sk(sk)->addr) : NULL;
}

/* Describe the receive queue of @receiver, which is either @sk or @peer. */
void provcap_object_of_unix(struct provcap_object *object, struct sock *sk,
			    struct sock *peer, const struct sock *receiver)
{
	provcap_object_begin_socket(object, sk);
	object->socket.local.name = name_of(sk);
	object->socket.remote.name = name_of(peer);
	object->node = (struct provcap_node){
		.kind = PROVCAP_NODE_SOCKET,
		.number = provcap_opaque_id_of_pointer(receiver),
		.generation = AF_UNIX,
	};
}

/*
 * A connected stream socket holds a reference to its peer until it is closed,
 * so the peer is safe to use. A datagram socket's peer can change and be freed
 * at any time.
 */
static struct sock *connected_peer(struct sock *sk)
{
	return sk->sk_type == SOCK_DGRAM ? NULL : READ_ONCE(unix_sk(sk)->peer);
}

static noinline bool describe(struct provcap_object *object, struct sock *sk,
			      enum provcap_direction direction)
{
	if (sk->sk_family == AF_UNIX) {
		struct sock *peer = connected_peer(sk);
		struct sock *receiver = direction == PROVCAP_IN ? sk : peer;

		provcap_object_of_unix(object, sk, peer, receiver);
		object->is_stream = sk->sk_type == SOCK_STREAM;
		/* It then has the name of its listener. A client seldom has a name. */
		object->accepted = object->socket.local.name;
		return receiver;
	}

	provcap_object_begin_socket(object, sk);
	if (provcap_sock_is_tcp(sk))
		return identify_tcp(object, sk, direction);
	if (sk->sk_family == AF_VSOCK)
		return identify_vsock(object, sk, direction);
	if (provcap_sock_is_inet(sk))
		take_addresses(&object->socket, sk);
	identify_by_itself(object);
	return true;
}

/*
 * The fast path of describe(), for TCP over IPv4 once both ports are known. A socket of
 * AF_INET6 that has an IPv4 peer keeps its addresses in the same members.
 */
static __always_inline bool
describe_tcp_over_ipv4(struct provcap_object *object, const struct sock *sk,
		       enum provcap_direction direction)
{
	const struct inet_sock *inet = inet_sk(sk);
	__be16 port, remote_port;
	__be32 host, remote_host;
	const struct net *net;

	if (!provcap_sock_is_tcp(sk) || (sk->sk_family == AF_INET6 &&
					 !ipv6_addr_v4mapped(&sk->sk_v6_daddr)))
		return false;
	port = inet->inet_sport;
	remote_port = inet->inet_dport;
	host = inet->inet_rcv_saddr;
	remote_host = inet->inet_daddr;
	net = sock_net(sk);
	if (!port || !remote_port || READ_ONCE(sk->sk_state) == TCP_SYN_SENT)
		return false;

	begin_socket(object, sk, "tcp");
	provcap_address_set_ipv4(&object->socket.local.address, host, port);
	provcap_address_set_ipv4(&object->socket.remote.address, remote_host,
				 remote_port);
	identify_inet(object, net, SOCK_STREAM, direction);
	object->is_stream = sk->sk_protocol == IPPROTO_TCP;
	object->accepted = provcap_tcp_was_accepted(sk);
	return true;
}

/*
 * Describe the channel of a send or receive that is about to begin. Returns
 * false if there is none, or if another hook will record each message.
 *
 * The caller holds the socket open, or holds the lock of @sk.
 */
bool provcap_object_of_sock(struct provcap_object *object, struct sock *sk,
			    enum provcap_direction direction)
{
	if (describe_tcp_over_ipv4(object, sk, direction))
		return true;
	if (provcap_sock_is_udp(sk) || provcap_sock_is_portless(sk) ||
	    provcap_sock_is_sctp(sk) ||
	    (direction == PROVCAP_IN && provcap_sock_is_unix_datagram(sk)))
		return false;
	return describe(object, sk, direction);
}

/*
 * Describe any socket, for a record about the socket itself rather than a flow
 * of its data. Returns false if it needs a connection, and has none.
 */
bool provcap_object_describe_sock(struct provcap_object *object,
				  struct sock *sk)
{
	return describe_tcp_over_ipv4(object, sk, PROVCAP_IN) ||
	       describe(object, sk, PROVCAP_IN);
}

/* Add "CID:PORT". The wildcard for any context id is "*", as ss shows it. */
static void add_vsock_end(struct provcap_event *event, u16 id,
			  const struct provcap_address *address)
{
	char *name = provcap_event_scratch(event, VSOCK_NAME_ROOM);
	struct vsock_end end;

	if (!name)
		return;
	memcpy(&end, address->bytes, sizeof(end));
	if (end.cid == VMADDR_CID_ANY)
		snprintf(name, VSOCK_NAME_ROOM, "*:%u", end.port);
	else
		snprintf(name, VSOCK_NAME_ROOM, "%u:%u", end.cid, end.port);
	provcap_event_add_string(event, id, name);
}

static __always_inline void add_end(struct provcap_event *event, u16 address_id,
				    u16 name_id,
				    const struct provcap_socket_end *end)
{
	const char *path;
	size_t size;

	if (end->address.family == AF_VSOCK)
		add_vsock_end(event, name_id, &end->address);
	else if (end->address.family)
		provcap_event_add(event, address_id, 0, &end->address,
				  sizeof(end->address));
	if (!end->name)
		return;

	/*
	 * A path ends at its NUL. An abstract name starts with a NUL, and only
	 * its length gives its end.
	 */
	path = (const char *)end->name->name +
	       offsetof(struct sockaddr_un, sun_path);
	size = end->name->len - offsetof(struct sockaddr_un, sun_path);
	provcap_event_add(event, name_id, 0, path,
			  *path ? strnlen(path, size) : size);
}

void provcap_event_add_socket(struct provcap_event *event,
			      const struct provcap_object *object)
{
	const struct provcap_socket *socket = &object->socket;

	provcap_event_add_node(event, PROVCAP_FIELD_SOCKET, &object->node);
	provcap_event_add_string(event, PROVCAP_FIELD_PROTOCOL,
				 socket->protocol);
	add_end(event, PROVCAP_FIELD_LOCAL, PROVCAP_FIELD_LOCAL_NAME,
		&socket->local);
	add_end(event, PROVCAP_FIELD_REMOTE, PROVCAP_FIELD_REMOTE_NAME,
		&socket->remote);
	if (socket->inode)
		provcap_event_add_number(event, PROVCAP_FIELD_SOCKET_INODE,
					 socket->inode);
	if (socket->handshake)
		provcap_event_add_number(event, PROVCAP_FIELD_HANDSHAKE,
					 socket->handshake);
}
