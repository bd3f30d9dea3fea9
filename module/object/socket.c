// SPDX-License-Identifier: GPL-2.0
/*
 * Works out which object a socket stands for.
 *
 * The node is not the socket but the channel that it uses, so the two ends of a
 * local connection derive the same identity independently. Over IP, the channel
 * is the pair of addresses and ports. Between unix sockets, it is the receive
 * queue in which the data lands. Any other socket is its own channel.
 */
#include <linux/udp.h>
#include <net/af_unix.h>
#include <net/inet_sock.h>
#include <net/ip.h>
#include <net/ipv6.h>
#include <net/tcp_states.h>

#include "opaque_id.h"
#include "socket.h"

static void set_ipv4(struct provcap_address *address, __be32 host, __be16 port)
{
	*address = (struct provcap_address){ AF_INET, ntohs(port) };
	memcpy(address->bytes, &host, sizeof(host));
}

static void set_ipv6(struct provcap_address *address,
		     const struct in6_addr *host, __be16 port)
{
	if (ipv6_addr_v4mapped(host)) {
		set_ipv4(address, host->s6_addr32[3], port);
		return;
	}
	address->family = AF_INET6;
	address->port = ntohs(port);
	memcpy(address->bytes, host, sizeof(*host));
}

static u64 host_number(const struct provcap_address *address)
{
	u64 words[2];

	memcpy(words, address->bytes, sizeof(words));
	if (address->family == AF_INET)
		return words[0];
	return provcap_opaque_id(words, sizeof(words));
}

static bool is_loopback(const struct provcap_address *address)
{
	if (address->family == AF_INET)
		return address->bytes[0] == IN_LOOPBACKNET;
	return !memcmp(address->bytes, &in6addr_loopback,
		       sizeof(address->bytes));
}

/*
 * Identify an IP channel by its two ends, with the lower first so that both
 * sides agree. Each network namespace has its own loopback, so a loopback
 * channel also has the namespace in its identity. Any other channel does not,
 * because it may connect two namespaces.
 */
static void identify_inet(struct provcap_object *object, const struct sock *sk,
			  enum provcap_direction direction)
{
	const struct provcap_socket *socket = &object->socket;
	u64 host = host_number(&socket->local.address);
	u64 other_host = host_number(&socket->remote.address);
	u64 port = socket->local.address.port,
	    other_port = socket->remote.address.port;
	bool loopback = host == other_host ||
			is_loopback(&socket->local.address) ||
			is_loopback(&socket->remote.address);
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
		.device = loopback ? sock_net(sk)->ns.inum : 0,
		.volume = host,
		.number = other_host,
		.generation = (u64)sk->sk_type << 32 | port << 16 | other_port,
	};
	object->remote = !loopback;
}

static bool is_inet(const struct sock *sk)
{
	return sk->sk_family == AF_INET || sk->sk_family == AF_INET6;
}

static bool is_tcp(const struct sock *sk)
{
	return is_inet(sk) && sk->sk_type == SOCK_STREAM &&
	       (sk->sk_protocol == IPPROTO_TCP ||
		sk->sk_protocol == IPPROTO_MPTCP);
}

static bool is_udp(const struct sock *sk)
{
	return is_inet(sk) && sk->sk_type == SOCK_DGRAM &&
	       (sk->sk_protocol == IPPROTO_UDP ||
		sk->sk_protocol == IPPROTO_UDPLITE);
}

static const char *protocol_of(const struct sock *sk)
{
	if (is_tcp(sk))
		return "tcp";
	if (is_udp(sk))
		return "udp";
	if (is_inet(sk) && sk->sk_type == SOCK_RAW)
		return "raw";
	if (is_inet(sk) && sk->sk_type == SOCK_DGRAM)
		return "icmp";

	switch (sk->sk_family) {
	case AF_UNIX:
		return "unix";
	case AF_NETLINK:
		return "netlink";
	case AF_PACKET:
		return "packet";
	default:
		return "other";
	}
}

static void begin_socket(struct provcap_object *object, const struct sock *sk)
{
	struct socket *socket = sk->sk_socket;

	provcap_object_init(object, PROVCAP_OBJECT_SOCKET, NULL);
	object->socket = (struct provcap_socket){
		.protocol = protocol_of(sk),
		.inode = socket ? SOCK_INODE(socket)->i_ino : 0,
	};
}

/*
 * An end that has no port is not yet bound or connected, and is left out of the
 * record.
 */
static void take_addresses(struct provcap_socket *socket, const struct sock *sk)
{
	const struct inet_sock *inet = inet_sk(sk);

	if (sk->sk_family == AF_INET6) {
		set_ipv6(&socket->local.address, &sk->sk_v6_rcv_saddr,
			 inet->inet_sport);
		set_ipv6(&socket->remote.address, &sk->sk_v6_daddr,
			 inet->inet_dport);
	} else {
		set_ipv4(&socket->local.address, inet->inet_rcv_saddr,
			 inet->inet_sport);
		set_ipv4(&socket->remote.address, inet->inet_daddr,
			 inet->inet_dport);
	}
	if (!socket->local.address.port)
		socket->local.address.family = 0;
	if (!socket->remote.address.port)
		socket->remote.address.family = 0;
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
	identify_inet(object, sk, direction);
	/*
	 * A send can be recorded before the connect that it waits for, so it
	 * must start the new channel itself.
	 */
	object->new_channel = READ_ONCE(sk->sk_state) == TCP_SYN_SENT;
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
	begin_socket(object, sk);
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

/*
 * Describe the channel of the datagram in @skb, which @sk is sending or
 * receiving. Its IP and transport headers must be in place.
 */
void provcap_object_of_datagram(struct provcap_object *object,
				const struct sock *sk,
				const struct sk_buff *skb,
				enum provcap_direction direction)
{
	struct provcap_socket *socket = &object->socket;
	__be16 from = is_udp(sk) ? udp_hdr(skb)->source : 0;
	__be16 to = is_udp(sk) ? udp_hdr(skb)->dest : 0;

	begin_socket(object, sk);
	if (ip_hdr(skb)->version == 6) {
		set_ipv6(&socket->local.address, &ipv6_hdr(skb)->saddr, from);
		set_ipv6(&socket->remote.address, &ipv6_hdr(skb)->daddr, to);
	} else {
		set_ipv4(&socket->local.address, ip_hdr(skb)->saddr, from);
		set_ipv4(&socket->remote.address, ip_hdr(skb)->daddr, to);
	}
	if (direction == PROVCAP_IN)
		swap(socket->local, socket->remote);
	identify_inet(object, sk, direction);
}

/*
 * Describe the channel of a send or receive that is about to begin. Returns
 * false if there is none, or if it depends on the addresses of each datagram.
 *
 * The caller holds the socket open, or holds the lock of @sk.
 */
bool provcap_object_of_sock(struct provcap_object *object, struct sock *sk,
			    enum provcap_direction direction)
{
	if (sk->sk_family == AF_UNIX) {
		struct sock *peer = connected_peer(sk);
		struct sock *receiver = direction == PROVCAP_IN ? sk : peer;

		provcap_object_of_unix(object, sk, peer, receiver);
		return receiver;
	}
	if (is_udp(sk))
		return false;

	begin_socket(object, sk);
	if (is_tcp(sk))
		return identify_tcp(object, sk, direction);
	identify_by_itself(object);
	return true;
}

/*
 * Describe any socket, for a record about the socket itself rather than a flow
 * of its data.
 */
void provcap_object_describe_sock(struct provcap_object *object,
				  struct sock *sk)
{
	if (!is_udp(sk)) {
		provcap_object_of_sock(object, sk, PROVCAP_IN);
		return;
	}
	begin_socket(object, sk);
	take_addresses(&object->socket, sk);
	identify_by_itself(object);
}

static void add_end(struct provcap_event *event, u16 address_id, u16 name_id,
		    const struct provcap_socket_end *end)
{
	const char *path;
	size_t size;

	if (end->address.family)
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
}
